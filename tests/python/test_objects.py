"""Lua's values and calls, as Python sees them."""

import gc
import math
import pickle
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy
import pyarrow
import pytest
from conftest import ROOT

import earl

STENCIL = ROOT / "examples/stencil"


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, False, 0, -1, 2**63 - 1, -(2**63), 1.0, 0.1, 5e-324, math.inf, -math.inf),
        *("", 'a"\\\n\0009 é', "\udcff", [1, [2.5, "x"]], {"map": {"object": 1}, 3: False}),
    ],
    ids=ascii,
)
def test_a_value_comes_back_unchanged(value):
    returned = earl.lua("...", value)
    assert returned == value
    assert isinstance(returned, type(value))


def test_other_values_are_converted_or_refused():
    assert math.isnan(earl.lua("...", math.nan))
    numbers = numpy.int64(3), numpy.bool_(True), numpy.arange(2), range(2)
    assert earl.lua("...", *numbers) == (3, True, [0, 1], [0, 1])
    assert earl.lua("local t = {}; t.self = t; return t").self.self.self is not None
    for value, error in [(2**63, OverflowError), (object(), TypeError), ([1, None], TypeError)]:
        with pytest.raises(error):
            earl.lua("...", value)


@pytest.mark.parametrize(
    ("python", "lua"),
    [
        ('visits(region="^MPI_", from_=0.4)', 'visits{region = "^MPI_", from = 0.4}'),
        (
            'messages({"send.process": 1}, receiver=0)',
            'messages{["send.process"] = 1, receiver = 0}',
        ),
        ('messages(except_={"sender": [0, 1]})', "messages{except = {sender = {0, 1}}}"),
        ('visits().top(field="exclusive")', 'visits():top(nil, "exclusive")'),
        ('visits().table(["time"], limit=3)', 'visits():table{"time", limit = 3}'),
        ('visits().table(["time"]).head(3)', 'visits():table{"time", limit = 3}'),
        ('visits().table().top(3, "duration")', 'visits():table():top(3, "duration")'),
        (
            'visits().by("process", "time", bins=3).count()',
            'visits():by("process", {"time", bins = 3}):count()',
        ),
        ("messages().where(lambda m: m.sender == 2)", "messages{sender = 2}"),
        (
            'visits().with_(own="exclusive / duration").by("process").agg(most="max(own)")',
            'visits():with{own = "exclusive / duration"}:by("process"):agg{most = "max(own)"}',
        ),
        ('visits().table().by("process").count()', 'visits():by("process"):count()'),
        ("why(top=2)", "why{top = 2}"),
    ],
)
def test_a_call_means_what_it_does_in_lua(trace, python, lua):
    expected = earl.lua(f"(...):{lua}:csv()", trace)
    assert expected.count("\n") > 2
    assert eval(f"trace.{python}.csv()") == expected


def test_a_new_lua_method_needs_no_python(trace):
    earl.lua('require("earl.core").Trace.twice = function(t, o) return 2 * #t, o.note end')
    assert trace.twice(note="x") == (2 * 7924, "x")
    assert "twice" in dir(trace)


def test_sequences_count_from_zero(trace):
    assert (trace[0].pos, trace[-1].pos, len(trace)) == (1, 7924, 7924)
    messages = trace.messages()
    listed = list(messages)
    assert listed == list(messages.each())
    assert len(listed) == len(set(listed)) == messages.count()
    assert (messages[2:5], messages[::-100]) == (listed[2:5], listed[::-100])
    assert [row.time for row in messages.table(["time"])] == [each.time for each in listed]
    assert [location.number for location in trace.locations] == list(range(12))
    assert not trace.messages(sender=99)
    for position in (len(listed), -len(listed) - 1):
        with pytest.raises(IndexError):
            messages[position]


def test_members_and_rows(trace):
    send = trace.events(kind="send")[0]
    assert isinstance(send, earl.Event)
    assert send["recv.enter.time"] == send.recv.enter.time
    assert send.collective is None
    assert send.attributes() == {}
    assert trace.events().table(["kind", "bytes"])[0] == {"kind": "program_begin", "bytes": None}
    row = trace.messages().by("tag").sum("bytes")[0]
    assert row.bytes == row["bytes"] == row.sum == trace.messages(tag=row.tag).sum("bytes")
    assert pickle.loads(pickle.dumps(row)).bytes == row.sum
    assert trace.visits(process=99).stats("duration").mean is None


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("trace.vists", AttributeError, "^trace has no member 'vists'; did you mean 'visits'"),
        ("trace.whatif().sped", AttributeError, "no member 'sped'"),
        ("earl.opn", AttributeError, "did you mean 'open'"),
        ("trace[0]['nope']", KeyError, "no member 'nope'"),
        ("trace.visits(regin='x')", earl.Error, "^visit has no member 'regin'"),
        ("trace.visits().table(['nope'])", earl.Error, "no member 'nope'"),
        ("trace.visits().top(3, fild='x')", earl.Error, "no parameter 'fild'; did you mean"),
        ("trace.visits().top(3, count=4)", earl.Error, "'count' is given twice"),
        ("earl.open('no such')", earl.Error, "^cannot open 'no such'"),
        ("trace.messages().where(lambda m: 1 / 0)", ZeroDivisionError, "division"),
        ("earl.lua('os.exit(3)')", earl.Error, r"os.exit\(3\)"),
        ("pickle.dumps(trace)", TypeError, "cannot be pickled"),
        ("earl.Trace()", TypeError, "only earl makes"),
    ],
)
def test_a_mistake_is_an_exception(trace, code, error, message):
    with pytest.raises(error, match=message):
        eval(code)
    assert len(trace) == 7924


def test_a_likely_mistake_is_a_warning(trace):
    with pytest.warns(UserWarning, match="^sum takes one argument") as caught:
        trace.messages().sum("bytes", "duration")
    assert caught[0].filename == __file__


def test_lua_prints_to_pythons_stdout(capsys):
    earl.lua("print('é', 1)")
    assert capsys.readouterr().out == "é\t1\n"


def test_an_object_keeps_what_it_needs():
    waits = earl.open(STENCIL).analyze().waits(pattern="mpi_latesender")
    first = waits[0]
    del waits
    gc.collect()
    earl.lua("collectgarbage()")
    assert first.pattern == "mpi_latesender"
    assert first.event.location.number >= 0


def test_what_nobody_holds_is_freed():
    watch = 'seen = setmetatable({ ... }, { __mode = "v" })'
    earl.lua(watch, earl.open(STENCIL))
    assert earl.lua("seen[1] == nil")

    def condition(_):
        return True

    gone = weakref.ref(condition)
    earl.lua(watch, condition)
    del condition
    earl.lua("collectgarbage()")
    assert gone() is None


@pytest.mark.parametrize("closed", ["trace", "result"])
def test_every_use_of_what_is_closed_raises_or_works(trace, closed):
    result = trace.analyze()
    waits = result.waits()
    total = waits.by("pattern").sum("duration")
    objects = [result, waits, waits[0], waits.table(), waits.by("process"), result.why(), total]
    {"trace": trace, "result": result}[closed].close()
    with pytest.raises(earl.Error, match=f"^{closed} is closed"):
        waits.to_pandas()
    assert total.to_pandas()["sum"].sum() > 0
    for each in [trace, *objects]:
        assert repr(each)
        for name in set(dir(each)) - {"close", "view"}:
            try:
                if not name.startswith("__") and callable(found := getattr(each, name)):
                    found()
            except (earl.Error, TypeError):
                pass


def test_a_callback_may_close_the_trace(trace):
    with pytest.raises(earl.Error, match="trace is closed"):
        trace.visits().where(lambda _: trace.close())


def test_threads_take_turns(trace):
    def count(process):
        return trace.visits(process=process).head(50).where(lambda v: v.process == process).count()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(count, range(6))) == [50] * 6


def interrupt_once_there_is(path):
    """Presses Ctrl-C from a thread, which runs only if the main thread has released the GIL."""

    def press():
        while not path.exists():
            threading.Event().wait(0.001)
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()


def test_ctrl_c_stops_lua_and_other_threads_run_meanwhile(trace, tmp_path):
    interrupt_once_there_is(tmp_path / "begun")
    with pytest.raises(KeyboardInterrupt):
        earl.lua("io.open(..., 'w'):close(); while true do end", tmp_path / "begun")
    assert len(trace) == 7924
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_stops_a_pattern_on_every_thread(ring, tmp_path):
    (tmp_path / "endless.lua").write_text(f"""return require("earl").pattern {{
        name = "endless", title = "Endless", parent = "time", description = "Never ends.",
        on = "visit",
        detect = function() io.open([[{tmp_path}/begun]], "w"):close(); while true do end end }}""")
    interrupt_once_there_is(tmp_path / "begun")
    with pytest.raises(KeyboardInterrupt):
        ring.analyze(patterns=tmp_path / "endless.lua")
    assert ring.visits().count() > 0


def test_ctrl_c_stops_a_stream(ring):
    rows = ring.events().table(["callpath", "region", "kind"])
    statuses = []
    before = signal.signal(signal.SIGINT, lambda *_: None)
    done = threading.Event()

    def press():
        while not done.wait(0.0005):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    reader = pyarrow.RecordBatchReader.from_stream(rows)
    presser = threading.Thread(target=press)
    presser.start()
    try:
        reader.read_all()
    except OSError as error:
        statuses.append(str(error))
    finally:
        done.set()
        presser.join()
        signal.signal(signal.SIGINT, before)
    assert statuses == ["interrupted"]
