// What a reader does on the page, and what must then be there. traces.lua has the traces.
const assert = require("node:assert/strict");
const { earl } = require("./support.cjs");

const HOSTILE = '</script><!--<img src=x onerror="console.error(1)">';
const list = [];

function scenario(title, trace, run, options) {
  list.push({ title, trace, run, ...options });
}

async function has(reader, selector, ...parts) {
  const text = await reader.text(selector);
  for (const part of parts) assert.ok(text.includes(part), `${selector} lacks "${part}": ${text}`);
}

// The exact value that a tree's selected row gives as its title.
function selected(reader, tree) {
  return reader.page.$eval(`${tree} [aria-selected=true]`, (row) =>
    parseFloat(row.title.split("\n").at(-1)),
  );
}

function near(found, expected) {
  assert.ok(Math.abs(found / expected - 1) < 1e-6, `${found} is not ${expected}`);
}

// What the timeline writes on its next drawing, each text with its colour and the last one filled.
function labels(reader) {
  return reader.eval(() => {
    const { prototype } = CanvasRenderingContext2D;
    const [{ fillText, fillRect }, found] = [prototype, []];
    let behind;
    prototype.fillRect = function () {
      behind = [1, 3, 5].map((at) => parseInt(String(this.fillStyle).slice(at, at + 2), 16));
    };
    prototype.fillText = function (text) {
      if (this.canvas.id === "lanes") found.push({ text, ink: this.fillStyle, behind });
    };
    timeline.draw();
    Object.assign(prototype, { fillText, fillRect });
    return found;
  });
}

const written = async (reader) => (await labels(reader)).map(({ text }) => text);

scenario(
  "the trees give the CSV's figures, by mouse and by keyboard",
  "stencil",
  async (r) => {
    const rows = earl("analyze", "examples/stencil", "--format", "csv")
      .split("\n")
      .map((line) => line.split(","));
    const sum = (path, rank) =>
      rows
        .filter(
          (row) =>
            row[0] === "mpi_latesender" && row[1].endsWith(path) && (rank ?? row[2]) === row[2],
        )
        .reduce((total, row) => total + Number(row[4]), 0);
    await r.type("#metric-tree input", "late sen");
    assert.ok(!(await r.text("#metric-tree")).includes("Late Receiver"));
    await r.click("#metric-tree .row", "Late Sender");
    near(await selected(r, "#call-tree"), sum(""));
    await r.click("#call-tree .row", "MPI_Waitall");
    near(await selected(r, "#call-tree"), sum("/MPI_Waitall"));
    await r.click("#system-tree .row", "rank 2");
    await r.press("ArrowUp");
    near(await selected(r, "#system-tree"), sum("/MPI_Waitall", "1"));
    await has(r, "#selection", "on rank 1");
  },
  { only: "file" },
);

scenario(
  "trees have room for names, sort, and leave out rows of 0",
  "stencil",
  async (r) => {
    await r.click("#origins .entry");
    const cut = await r.page.$$eval("#system-tree [role=treeitem] .name", (names) =>
      names.filter((name) => name.scrollWidth > name.clientWidth).map((name) => name.textContent),
    );
    assert.deepEqual(cut, []);
    const ranks = async () => (await r.text("#system-tree")).match(/rank \d/g);
    assert.equal((await ranks())[0], "rank 0");
    await r.click("#system-tree .head button", "inclusive");
    assert.equal((await ranks())[0], "rank 3");
    await r.click("#losses .entry", "Late Sender");
    assert.ok(!(await r.text("#call-tree")).includes("MPI_Comm_rank"));
    await r.click("#zeros");
    await has(r, "#call-tree", "MPI_Comm_rank");
  },
  { only: "file" },
);

scenario(
  "a tree goes to its top value",
  "wide",
  async (r) => {
    await r.click("#zeros");
    await r.click("#losses .entry", "Late Sender");
    const isInSight = await r.page.$eval("#system-tree [role=tree]", (tree) => {
      const row = [...tree.children]
        .find((it) => it.title.startsWith("rank 280"))
        .getBoundingClientRect();
      return (
        row.top >= tree.getBoundingClientRect().top &&
        row.bottom <= tree.getBoundingClientRect().bottom
      );
    });
    assert.ok(isInSight);
  },
  { only: "file" },
);

scenario(
  "a tree's search finds long names, opens a match, and keeps the selection",
  "late",
  async (r) => {
    await r.type("#call-tree input", "_needle");
    assert.ok(!(await r.text("#call-tree")).includes("callee"));
    await r.click("#call-tree [aria-expanded=false] .twist");
    await has(r, "#call-tree", "callee");
    await r.click("#losses .entry", "Late Sender");
    await has(r, "#call-tree [aria-selected=true]", "MPI_Recv");
  },
  { only: "file" },
);

scenario(
  "each finding sets the whole view",
  "stencil",
  async (r) => {
    const count = (await r.texts("#findings .entry")).length;
    const state = async () => [await r.text("#selection"), await r.text("#details")];
    const click = (index) =>
      r.eval((i) => document.querySelectorAll("#findings .entry")[i].click(), index);
    const states = [];
    for (let i = 0; i < count; i++) states.push((await click(i), await state()));
    for (let i = count - 1; i >= 0; i--) {
      await click(i);
      assert.deepEqual(await state(), states[i]);
    }
    await has(r, "#losses .entry", "239 ms of it in");
    await r.click("#losses .entry", "Idle Threads");
    await has(r, "#selection", "Idle Threads");
  },
  { only: "file" },
);

scenario("a view is in the address, for a link, a reload and Back", "late", async (r) => {
  const state = async () => [
    await r.text("#window"),
    await r.text("#details"),
    await r.text("#selection"),
    await written(r),
  ];
  const first = await state();
  await r.click("#losses .entry", "Late Sender");
  await has(r, "#window", "50.0 s from 0 s");
  await has(
    r,
    "#details li",
    "rank 1 waits 20.0 s (Late Sender) in main/MPI_Recv",
    "for rank 0, which spent 30.0 s against 10.0 s",
  );
  assert.equal(await selected(r, "#call-tree"), 20);
  const second = await state();
  await r.clickAt(null, 0);
  await r.press("ArrowRight");
  await r.clickAt(45, 0);
  const [third, link] = [await state(), await r.address()];
  assert.notDeepEqual(third, second);
  for (const [steps, expected] of [
    [-2, second],
    [-1, first],
  ]) {
    await r.eval(
      (n) => new Promise((done) => (addEventListener("hashchange", () => done()), history.go(n))),
      steps,
    );
    await r.settle();
    assert.deepEqual(await state(), expected);
  }
  await r.open(link);
  assert.deepEqual(await state(), third);
});

scenario(
  "nonsense in the address is ignored",
  "late",
  async (r) => {
    const nonsense =
      "from=x&to=1e999&top=99&open=-1,99&only=77&call=99&system=1.5&metric=%00&finding=loss.9&range=5,1&iteration=3&part=%22";
    await r.open(`${r.page.url().split("#")[0]}#${nonsense}`);
    await has(r, "#window", "100 s from 0 s");
  },
  { only: "served" },
);

scenario(
  "a lane opens into its stack and its counters, and kernels stay apart",
  "late",
  async (r) => {
    const before = await written(r);
    assert.equal(before.filter((text) => text === "saxpy").length, 2);
    assert.ok(before.some((text) => /^long\w*…\w*_needle$/.test(text)));
    assert.match(await r.tipAt(55, 0), /^outer 50\.0 s/);
    await r.clickAt(null, 0);
    assert.ok((await written(r)).includes("power: 5 power to 7 power"));
    assert.match(await r.tipAt(65, 0, { row: 0 }), /^main 100 s/);
    assert.match(await r.tipAt(65, 0, { row: 2 }), /^inner 10\.0 s/);
  },
);

scenario(
  "a click gives the details of a visit, a wait and a message",
  "late",
  async (r, isServed) => {
    await r.clickAt(20, 1, { part: 0.8 });
    await has(r, "#details", "Late Sender on rank 1, 20.0 s from 10 s");
    if (isServed) await has(r, "#details", "Origin: main/work", "holds up rank 0");
    await r.clickAt(40, 1, { part: 0.5 });
    await has(r, "#details", "Message", "800");
    await r.clickAt(20, 1);
    await has(r, "#details", "MPI_Recv on rank 1, 30.0 s from 10 s");
    if (!isServed) return has(r, "#details", "earl view");
    await r.click("#details dd button", "mpi_latesender");
    await has(r, "#details", "Late Sender on rank 1");
  },
);

scenario("a dragged range gives its profile and its waits", "late", async (r) => {
  await r.drag(20, 45, 0);
  const [from, to] = await r.eval(() => view.numbers("range"));
  assert.ok(Math.abs(from - 20) < 0.3 && Math.abs(to - 45) < 0.3);
  await r.eval(() => view.step({ range: [20, 55] }));
  await r.settle();
  const rows = await r.page.$$eval("#details tr", (all) =>
    all.map((row) => [...row.children].map((cell) => cell.textContent).join("|")),
  );
  for (const row of ["saxpy|2|35.0 s|35.0 s", "outer|1|15.0 s|13.0 s", "Late Sender|1|10.0 s"])
    assert.ok(rows.includes(row), String(rows));
});

scenario("a search steps through visits, or from the longest", "late", async (r) => {
  await r.type("#find", "inner");
  await r.press("Enter");
  await has(r, "#details", "2.00 s from 50 s");
  await r.press("Enter");
  await has(r, "#details", "10.0 s from 60 s");
  await r.press("Enter");
  await has(r, "#found", "no further");
  await r.page.select("#find-order", "longest");
  await r.click("#find-next");
  await has(r, "#details", "10.0 s from 60 s");
  await r.click("#find-next");
  await has(r, "#details", "2.00 s from 50 s");
});

scenario("the keyboard zooms, and reads durations", "late", async (r) => {
  await r.page.focus("#lanes");
  await r.press("+", "ArrowRight");
  await has(r, "#window", "50.0 s from 35 s");
  await r.press("0", ".", ".");
  await has(r, "#details", "work on rank 0, 30.0 s from 0 s");
  await r.press("ArrowDown");
  await has(r, "#details", "Late Sender on rank 1, 20.0 s");
});

scenario(
  "a change by hand shows its gain and its timeline",
  "late",
  async (r) => {
    await r.clickAt(5, 0);
    await r.click("#details button", "What if");
    await r.page.select("#whatif-kind", "");
    await r.click("#whatif button", "Predict");
    await has(r, "#prediction", "Saves 15.0 s", "85.0 s instead of 100 s");
    assert.match(await r.tipAt(10, 0), /^work 15\.0 s/);
    await r.click("#run-recorded");
    assert.match(await r.tipAt(10, 0), /^work 30\.0 s/);
  },
  { only: "served" },
);

scenario("any number of lanes scroll, and a chain's lanes come together", "wide", async (r) => {
  await r.page.$eval(
    "#scroller",
    (it) => new Promise((done) => ((it.onscroll = () => done()), (it.scrollTop = 1e6))),
  );
  await r.settle();
  assert.ok((await written(r)).includes("rank 299"));
  await r.click("#losses .entry", "Late Sender");
  assert.deepEqual(
    (await written(r)).filter((text) => text.startsWith("rank")),
    ["rank 7", "rank 280"],
  );
  await has(r, "#window", "2 of 300 lanes");
  await r.click("#all-lanes");
  assert.ok((await written(r)).includes("rank 8"));
});

scenario(
  "a clicked iteration is marked; below a bin, a file says so",
  "ring",
  async (r, isServed) => {
    assert.equal(await r.text("#notice"), "");
    await r.click("#bars");
    const number = (await r.text("#bar")).match(/^Iteration (\d+)/)[1];
    await r.eval(() => view.step(timeline.zoomed(0.4)));
    await r.settle();
    const texts = await written(r);
    assert.ok(texts.includes(`Iteration ${number}`));
    assert.equal((await r.text("#window")).includes("in bins of"), !isServed);
    if (isServed) return assert.equal(await r.text("#notice"), "");
    await has(r, "#notice", "cannot show the events", "earl view");
    await r.page.focus("#lanes");
    await r.press("r");
    await has(r, "#details", "does not hold every call", "earl view");
    await r.click("#losses .entry", "Late Sender");
    await has(r, "#window", "close-up");
    assert.ok((await written(r)).includes("MPI_Waitall"));
  },
);

scenario(
  "the matrix has unmatched sends, and names its busiest pair",
  "late",
  async (r) => {
    await has(r, "#cell", "From rank 0 to rank 1: 800 B", "No pair is busier");
    await has(r, "#unmatched", "1 send meets no receive");
    await r.page.focus("#cells");
    await r.press("ArrowDown", "ArrowLeft");
    await has(r, "#cell", "From rank 1 to rank 0: 16 B in 1 message");
  },
  { only: "file" },
);

scenario("samples have a summary, marks and a profile", "sampled", async (r) => {
  await has(r, "#samples .entry", "main/solve");
  await has(r, "#losses", "waiting cannot be seen");
  assert.deepEqual((await written(r)).slice(-2), ["solve", "dump"]);
  assert.match(await r.tipAt(80, 0), /in dump/);
  await r.eval(() => view.step({ range: [60, 75] }));
  await r.settle();
  await has(r, "#details tr", "solve1010", "dump55", "main150");
});

scenario(
  "labels are legible on their colours",
  "fileio",
  async (r) => {
    await r.type("#find", "MPI_File_write");
    await r.page.select("#find-order", "longest");
    await r.press("Enter");
    const filled = (await labels(r)).filter(({ ink }) => /^#(0+|f+)$/.test(ink));
    assert.ok(filled.some(({ text }) => text.startsWith("MPI_File")));
    for (const { text, ink, behind } of filled) {
      const light = [0.2126, 0.7152, 0.0722].reduce(
        (sum, weight, i) => sum + weight * (behind[i] / 255) ** 2.2,
        0.05,
      );
      assert.ok((ink === "#000000" ? light / 0.05 : 1.05 / light) >= 4.5, `${text} on ${behind}`);
    }
  },
  { only: "file", everyTheme: true },
);

scenario(
  "markup in names stays text, and all stays in the window",
  "hostile",
  async (r) => {
    await r.click("#origins .entry");
    await has(r, "#selection", `${HOSTILE}\\xff`);
    await r.clickAt(5, 0);
    await has(r, "#details", HOSTILE);
    await r.click("#details button", "Find its like");
    await r.click("#find-next");
    await has(r, "#details", "on rank 1");
    await r.click("#zoom-reset");
    await r.clickAt(null, 0);
    assert.ok((await written(r)).some((text) => text.startsWith(`c${HOSTILE}`)));
    await r.drag(1, 99, 0);
    await has(r, "#details", "script");
    const [x] = await r.point(99, 0);
    await r.eval(() =>
      scrollBy(0, document.getElementById("lanes").getBoundingClientRect().top + 40 - innerHeight),
    );
    await r.page.mouse.move(x, 760);
    const found = await r.eval(() => {
      const [tip, root] = [document.getElementById("tip"), document.documentElement];
      const { left, top, right, bottom } = tip.getBoundingClientRect();
      const isInside =
        left >= 0 && top >= 0 && right <= root.clientWidth && bottom <= root.clientHeight;
      return [tip.hidden, isInside, root.scrollWidth <= root.clientWidth, document.images.length];
    });
    assert.deepEqual(found, [false, true, true, 0]);
  },
  { everyTheme: true },
);

scenario(
  "the account has the JSON's lines, of threads and of devices",
  "late",
  async (r, _, trace) => {
    const { account } = JSON.parse(earl("analyze", trace, "--format", "json"));
    const sides = await r.texts("#account .side");
    [account.host, account.device].forEach((lines, i) =>
      assert.ok(
        sides[i].includes(`Useful ${((100 * lines.useful) / lines.total).toFixed(1)}%`),
        sides[i],
      ),
    );
    await has(r, "#account", "2 threads 200 s together", "Waiting 10.0%", "1 device", "Idle 60.0%");
  },
  { only: "file" },
);

scenario(
  "devices have an audit",
  "late",
  async (r) => {
    await has(r, "#device-use", "40.0%", "2 kernels", "the latency is unknown");
    await has(r, "#device-idle", "for 60.0 s (60.0%)");
    await r.click("#kernels .entry", "2 calls");
    await has(r, "#selection", "40.0 s in", "saxpy");
  },
  { only: "file" },
);

scenario(
  "a bad measurement is called one",
  "spoilt",
  async (r) => {
    await has(
      r,
      "#measurement",
      "Flushing its buffers takes 30.0%",
      "tiny functions",
      "6,000 calls of 100 ns",
    );
  },
  { only: "file" },
);

scenario(
  "the page leads with the verdict, and with the fixes and their gains",
  "stencil",
  async (r, _, trace) => {
    const { audit, callpaths } = JSON.parse(earl("analyze", trace, "--format", "json"));
    assert.equal(await r.text("#verdict"), audit.verdict);
    const fixes = await r.texts("#fixes .entry");
    assert.ok(fixes.length > 1 && fixes.length === audit.fixes.length);
    for (const [i, { gain, action, callpath, who }] of audit.fixes.entries())
      for (const part of [
        `−${(1000 * gain).toPrecision(3)} ms`,
        action,
        callpaths[callpath].name,
        who ?? "",
      ])
        assert.ok(fixes[i].includes(part), `${fixes[i]} lacks ${part}`);
    assert.ok(
      await r.page.$eval("#fixes", (card) => card.getBoundingClientRect().bottom < innerHeight),
    );
    assert.equal((await r.texts("#costliest .entry")).length, audit.costliest.length);
    assert.equal(
      (await r.texts("#losses .entry")).length,
      audit.losses.length + audit.unexplained.length,
    );
    await r.click("#fixes .entry");
    await has(r, "#selection", "boundary_physics");
  },
  { only: "file" },
);

scenario(
  "what is inferred or unmeasured is marked",
  "blind",
  async (r) => {
    await has(r, "#losses", "(inferred)", "Unexplained communication");
    await has(r, "#account", "Waiting at least");
    assert.match(await r.tipAt(20, 1, { part: 0.8 }), /\(inferred\) 20\.0 s/);
    await r.type("#metric-tree input", "Late Sender");
    await has(r, "#metric-tree .row", "Late Sender unmeasuredunknown");
  },
  { only: "file" },
);

scenario("a trace without events has a page", "empty", async (r) => {
  await has(r, "#run", "0 events");
  assert.ok(await r.page.$eval("#timeline", (section) => section.hidden));
});

module.exports = { HOSTILE, list };
