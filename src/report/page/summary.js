// The top of the page: the run, how its time divides, and its efficiency.
"use strict";

function showRun() {
  const { trace } = data;
  const title = trace.program + (trace.partial ? " (partial)" : "");
  document.title = `${title} · earl`;
  byId("title").textContent = title;
  const facts = [
    seconds(trace.duration),
    plural(trace.processes, "process", "processes"),
    trace.locations !== trace.processes && plural(trace.locations, "location"),
    plural(trace.events, "event"),
    trace.paradigms.join(", "),
    trace.producer,
    (data.from > 0 || data.to < trace.duration) &&
      `only from ${seconds(data.from)} to ${seconds(data.to)}`,
    data.within && `only within ${data.within}`,
  ];
  byId("verdict").textContent = data.audit.verdict;
  byId("verdict").classList.toggle("healthy", data.audit.healthy);
  byId("run").textContent = facts.filter(Boolean).join(" · ");
  fill(
    byId("warnings"),
    ...trace.warnings.map((text) => make("p.warning", make("b", "Warning: "), text)),
  );
  fill(
    byId("notes"),
    data.notes.length > 0 && make("h3", "What is aggregated on this page"),
    ...data.notes.map((note) => make("p", note)),
    make("p", `Made by earl ${data.earl} from ${trace.path}`),
  );
}

/**
 * @param {string} who
 * @param {Lines | null} lines
 */
function accountBar(who, lines) {
  if (!lines?.total) return null;
  const { total, ...rest } = lines;
  const isLow = (/** @type {string} */ line) =>
    line === "waiting" && lines !== data.account.device && isUnmeasured(line);
  const parts = Object.entries(rest).flatMap(([line, time]) => {
    if (time !== null && time >= 0.0005 * total) return { line, time };
    return time === null || isLow(line) ? { line, time: null } : [];
  });
  const bar = meter(
    ...parts.map(({ line, time }) => /** @type {[number, string]} */ ([(time ?? 0) / total, line])),
  );
  bar.classList.add("tall");
  const keys = parts.map(({ line, time }) => {
    const element = key(
      line,
      `${TITLES[line]} `,
      make(
        "b",
        time === null ? "unknown" : (isLow(line) ? "at least " : "") + percent(time / total),
      ),
    );
    element.title = time === null ? "" : seconds(time);
    return element;
  });
  return make(
    "div.side",
    make("p", make("b", who), make("span.faint", ` ${seconds(total)} together`)),
    bar,
    make("div.legend", ...keys),
  );
}

/**
 * @param {Account | undefined} account
 * @param {string} where
 */
function accountBars(account, where) {
  if (!account) return [];
  return [
    accountBar(plural(account.threads, "thread") + where, account.host),
    accountBar(plural(account.devices, "device") + where, account.device),
  ].filter((bar) => bar !== null);
}

function showAccount() {
  const { from, to } = data.account;
  const bars = [
    ...accountBars(data.account, ""),
    ...accountBars(data.within_account, ` within ${data.within}`),
  ];
  const span = `from ${instant(from, (to - from) / 100)} to ${instant(to, (to - from) / 100)}`;
  const blocked = findMetric("gpu_sync_wait")?.total ?? 0;
  const notes = [
    blocked >= 0.02 * data.account.host.total &&
      blocked > 0 &&
      "a thread's wait for a busy device is waiting here, but no loss in itself",
    data.audit.master,
    data.audit.fringe,
  ].map((note) => note && make("p.faint.small", sentence(note)));
  if (bars.length)
    fill(byId("account"), make("h3", "The account ", make("span", span)), ...bars, ...notes);
}

/** Each product of efficiencies is a row. Communication stands in where its two factors are missing. */
function showFigures() {
  const figures = new Map(data.figures.map((figure) => [figure.name, figure]));
  for (const name of ["efficiency_from", "efficiency_to"]) figures.delete(name);
  if (!figures.size) return;
  /** @type {(prefix: string, title: string) => Content} */
  const product = (prefix, title) => {
    const factors = {
      parallel_efficiency: title,
      load_balance: "= balance",
      ...(figures.has(`${prefix}transfer_efficiency`)
        ? { serialisation_efficiency: "× serialisation", transfer_efficiency: "× transfer" }
        : { communication_efficiency: "× communication" }),
      orchestration_efficiency: "× orchestration",
    };
    const tiles = Object.entries(factors).flatMap(([name, label]) => {
      const figure = figures.get(prefix + name);
      figures.delete(prefix + name);
      if (!figure) return [];
      const { value } = figure;
      const tile = make(
        "div",
        make("span.faint.small", label),
        make("b", percent(value), isUnmeasured(figure.name) && make("sup", "?")),
        meter([value, value < 0.8 ? "waiting" : "communication"]),
      );
      tile.title = figure.title;
      return tile;
    });
    return tiles.length > 0 && make("div.tiles", ...tiles);
  };
  const rows = [
    product("", "Parallel"),
    product("device_", "Devices"),
    product("within_", "Within"),
  ];
  const rest = [...figures.values()].map(({ name, title, value, unit }) =>
    make("p", `${title} ${amount(value, unit)}${isUnmeasured(name) ? "?" : ""}`),
  );
  fill(
    byId("efficiency"),
    make("h3", "Efficiency"),
    ...rows,
    data.figures.some(({ name }) => isUnmeasured(name)) &&
      make("p.faint.small", "? Unmeasured: calls that it depends on lack their records."),
    rest.length > 0 && make("details.faint.small", make("summary", "More figures"), ...rest),
  );
}

function showSummary() {
  showRun();
  showAccount();
  showFigures();
}
