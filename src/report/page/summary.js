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

function showBreakdown() {
  /** @type {Record<string, string>} */
  const colors = {
    comp: "work",
    mpi: "communication",
    omp_time: "synchronisation",
    pthread_time: "synchronisation",
    omp_idle_threads: "idle",
  };
  const parts = data.metrics
    .filter(
      ({ name, parent }) => parent === "execution" || (parent === "time" && name !== "execution"),
    )
    .map(({ name, title, total }) => ({
      title,
      share: total / data.total_time,
      color: colors[name] ?? (name.startsWith("io") ? "io" : "management"),
    }))
    .filter(({ share }) => share >= 0.0005);
  if (!parts.length) return;
  const bar = meter(
    ...parts.map(({ share, color }) => /** @type {[number, string]} */ ([share, color])),
  );
  bar.classList.add("tall");
  fill(
    byId("breakdown"),
    make("h3", "All time ", make("span", `${seconds(data.total_time)} on all locations together`)),
    bar,
    make(
      "div.legend",
      ...parts.map(({ title, share, color }) => key(color, `${title} `, make("b", percent(share)))),
    ),
  );
}

function showFigures() {
  const figures = new Map(data.figures.map((figure) => [figure.name, figure]));
  /** @param {string} name */
  const take = (name) => {
    const figure = figures.get(name);
    figures.delete(name);
    return figure;
  };
  if (!figures.size) return;
  const [from, to] = ["efficiency_from", "efficiency_to"].map(take);
  const tiles = Object.entries({
    parallel_efficiency: "Parallel",
    load_balance: "= load balance",
    serialisation_efficiency: "× serialisation",
    transfer_efficiency: "× transfer",
  }).map(([name, title]) => {
    const figure = take(name);
    return (
      figure &&
      make(
        "div",
        make("span.faint", title),
        make("b", percent(figure.value)),
        meter([figure.value, figure.value < 0.8 ? "waiting" : "communication"]),
      )
    );
  });
  const rest = [...figures.values()].map(
    ({ title, value, unit }) => `${title} ${amount(value, unit)}`,
  );
  fill(
    byId("efficiency"),
    make(
      "h3",
      "Efficiency ",
      from && to && make("span", `from ${seconds(from.value)} to ${seconds(to.value)}`),
    ),
    make("div.tiles", ...tiles),
    rest.length > 0 &&
      make(
        "details.faint.small",
        make("summary", "More figures"),
        ...rest.map((text) => make("p", text)),
      ),
  );
}

function showSummary() {
  showRun();
  showBreakdown();
  showFigures();
}
