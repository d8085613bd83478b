"""Other programs read earl's streams, and agree with earl's own sums."""

import duckdb
import pandas
import polars
import pyarrow
import pytest

import earl


def by_pyarrow(rows, key, field):
    table = pyarrow.table(rows)
    table.validate(full=True)
    sums = table.group_by(key).aggregate([(field, "sum")])
    return dict(zip(sums[key].to_pylist(), sums[f"{field}_sum"].to_pylist()))


def by_polars(rows, key, field):
    return dict(polars.DataFrame(rows).group_by(key).agg(polars.sum(field)).rows())


def by_duckdb(rows, key, field):
    return dict(duckdb.sql(f'select "{key}", sum("{field}") from rows group by all').fetchall())


def by_pandas(rows, key, field):
    return rows.to_pandas().groupby(key, observed=True)[field].sum().to_dict()


@pytest.mark.parametrize("add_up", [by_pyarrow, by_polars, by_duckdb, by_pandas])
def test_a_reader_agrees_with_earls_sums(trace, ring, add_up):
    for selection, key, field in [
        (ring.visits(), "region", "duration"),
        (ring.messages(), "sender", "bytes"),
        (trace.visits(from_=0.4, to=0.5), "region", "exclusive"),
        (trace.waits(), "pattern", "duration"),
    ]:
        sums = selection.by(key).sum(field)
        expected = {row[key]: row.sum for row in sums}
        assert len(expected) > 1
        assert add_up(selection.table([key, field]), key, field) == pytest.approx(expected, 1e-9)
        assert add_up(sums, key, "sum") == expected


def test_rows_come_in_batches_with_one_dictionary(ring):
    batches = list(pyarrow.RecordBatchReader.from_stream(ring.visits().table(["time", "region"])))
    assert len(batches) > 1
    assert all(batch["region"].dictionary == batches[0]["region"].dictionary for batch in batches)
    assert pyarrow.Table.from_batches(batches)["time"].to_pandas().is_monotonic_increasing


def test_rows_from_c_and_from_lua_are_the_same(trace):
    fields = ["time", "kind", "bytes", "location", "callpath", "recv", "collective.is_blocking"]
    from_c = pyarrow.table(trace.events().table(fields))
    from_lua = pyarrow.table(trace.events().table(fields, limit=len(trace)))
    assert from_c.equals(from_lua, check_metadata=True)
    assert 0 < from_c["bytes"].null_count < len(trace)
    assert from_c.schema.field("time").metadata == {b"unit": b"seconds"}
    assert from_c["location"][0].as_py() == "p0t0"


def test_pandas_gets_categoricals_and_exact_integers(trace):
    frame = trace.events().table(["kind", "recv.ticks"]).to_pandas()
    assert isinstance(frame["kind"].dtype, pandas.CategoricalDtype)
    assert frame["recv.ticks"].dtype == "Int64"
    assert frame["recv.ticks"].max() == trace.events(kind="recv")[-1].ticks


@pytest.mark.parametrize(
    "code",
    [
        *(
            "visits()",
            "visits(process=99)",
            "visits().by('process')",
            "why()",
            "profile(tree=True)",
        ),
        *("iterations()", "result().metrics()", "result().findings()", "critical_path()"),
        *("visits(process=99).by('region').count()", "visits().stats('duration').table()"),
    ],
)
def test_every_kind_of_table_streams(trace, code):
    rows = eval(f"trace.{code}")
    expected = rows.count() if isinstance(rows, earl.Groups) else rows
    frame = rows.to_pandas()
    assert len(frame) == len(expected)
    assert ",".join(frame.columns) == expected.csv().splitlines()[0]


def test_computed_and_attached_fields_stream(trace):
    messages = trace.messages().with_(rate="bytes / duration")
    frame = messages.to_pandas()
    assert list(frame["rate"]) == pytest.approx(list(frame["bytes"] / frame["duration"]))
    attached = messages.attach("half", frame["rate"] / 2).table(["rate - 2 * half", "tag == 1"])
    difference, is_first = pyarrow.table(attached).columns
    assert set(difference.to_pylist()) == {0}
    assert is_first.to_pylist() == list(frame["tag"] == 1)


def test_a_stream_outlives_its_trace(trace):
    count, reader = trace.waits().count(), pyarrow.RecordBatchReader.from_stream(trace.waits())
    trace.visits().__arrow_c_stream__()  # Nobody reads this one.
    trace.close()
    assert reader.read_all().num_rows == count


def test_names_are_valid_text(awkward):
    trace, names = awkward
    assert [visit.region.name for visit in trace.visits()] == names
    assert pyarrow.table(trace.visits())["region"].to_pylist() == [*names[:2], "caf\\xe9"]
