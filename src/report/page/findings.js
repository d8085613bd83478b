// The top of the page: the run, its efficiency, where it loses time, and why.
"use strict";

/**
 * A bar of parts, each with its share of the length and its colour.
 * @param {[number, string][]} parts
 */
function meter(...parts) {
  const pieces = parts.map(([share, color]) => {
    const piece = make("span");
    piece.style.width = `${100 * clamp(share || 0, 0, 1)}%`;
    piece.style.background = `var(--${color})`;
    return piece;
  });
  return make("span.meter", ...pieces);
}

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
    comp: "compute",
    mpi: "mpi",
    omp_time: "threads",
    pthread_time: "threads",
    omp_idle_threads: "idle",
  };
  const parts = data.metrics
    .filter(
      ({ name, parent }) => parent === "execution" || (parent === "time" && name !== "execution"),
    )
    .map(({ name, title, total }) => ({
      title,
      share: total / data.total_time,
      color: colors[name] ?? (name.startsWith("io") ? "io" : "device"),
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
        meter([figure.value, figure.value < 0.8 ? "wait" : "mpi"]),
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

/**
 * A button with a cost on its left.
 * @param {number} cost
 * @param {() => void} action
 * @param {Content[]} lines
 */
function entry(cost, action, ...lines) {
  const share = cost / data.total_time;
  const largest = Math.max(
    ...data.losses.map((loss) => (loss.fringe ? 0 : loss.seconds)),
    ...data.origins.map((origin) => (origin.phase === "main" ? origin.cost : 0)),
  );
  const button = make(
    "button.entry",
    make(
      "span.cost",
      make("b", seconds(cost)),
      make("span.faint", percent(share)),
      meter([cost / largest, "wait"]),
    ),
    make("span.about", ...lines),
  );
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {Loss} loss
 * @param {boolean} isDetailed
 * @param {Trees} trees
 * @param {Timeline | null} timeline
 */
function lossEntry(
  { title, text, metric, node, seconds, who, instance },
  isDetailed,
  trees,
  timeline,
) {
  const advice = isDetailed && findMetric(metric)?.advice;
  const show = () => {
    trees.select(metric, node);
    if (instance && timeline) timeline.showInstance(title, instance);
    else byId("trees").scrollIntoView();
  };
  return entry(
    seconds,
    show,
    make("b", title),
    isDetailed && text && make("span", text),
    node !== null && place(node),
    who && make("span.faint", `on ${who}`),
    advice && make("span", make("b", "Try: "), advice),
  );
}

/**
 * @param {Origin} origin
 * @param {Trees} trees
 */
function originEntry({ node, who, cost, direct, propagated, gain_balanced, gain_halved }, trees) {
  /** @type {(gain: number | null, change: string) => Content} */
  const chip = (gain, change) =>
    gain !== null &&
    gain >= 0.0005 * data.trace.duration &&
    make("span.gain", `${change}: −${seconds(gain)} (${percent(gain / data.trace.duration)})`);
  const show = () => {
    trees.select("delay", node);
    byId("trees").scrollIntoView();
  };
  return entry(
    cost,
    show,
    place(node),
    make("span.faint", `on ${who}`),
    make("span.faint", `${seconds(direct)} directly, ${seconds(propagated)} passed on`),
    make("span", chip(gain_balanced, "If balanced"), chip(gain_halved, "If twice as fast")),
  );
}

/**
 * @param {Trees} trees
 * @param {Timeline | null} timeline
 */
function showFindings(trees, timeline) {
  const DETAILED = 3;
  const least = 0.001 * data.total_time;
  const losses = data.losses
    .filter(({ fringe }) => !fringe)
    .filter(({ seconds }, i) => i < DETAILED || seconds >= least);
  fill(
    byId("losses"),
    make(
      "h3",
      "Where time is lost ",
      losses.length > 0 && make("span", "click for the longest instance"),
    ),
    ...losses.map((loss, i) => lossEntry(loss, i < DETAILED, trees, timeline)),
    !losses.length && make("p", "No waiting was found."),
  );
  const origins = data.origins.filter(
    ({ phase, cost }, i) => phase === "main" && (!i || cost >= least),
  );
  if (origins.length)
    fill(
      byId("origins"),
      make(
        "h3",
        "Root causes ",
        make("span", "the waiting that they cause, and the predicted run time saved"),
      ),
      ...origins.map((origin) => originEntry(origin, trees)),
    );
  const fringe = [
    ...data.losses
      .filter(({ fringe, seconds }) => fringe && seconds >= least)
      .map((loss) => lossEntry(loss, false, trees, timeline)),
    ...data.origins
      .filter(({ phase, cost }) => phase !== "main" && cost >= least)
      .map((origin) => originEntry(origin, trees)),
  ];
  if (fringe.length) fill(byId("fringe"), make("h3", "Start-up and shutdown"), ...fringe);
}
