// Where the run loses time, and why. A click on an entry sets the whole view, so nothing of the
// entry before is left.
"use strict";

/**
 * A button that shows a finding, and is marked while the view's "finding" is its name.
 * @param {string} name
 * @param {() => Changes} changes
 * @param {Content[]} contents
 */
function entry(name, changes, ...contents) {
  const cleared = {
    object: null,
    range: null,
    iteration: null,
    run: null,
    system: null,
    only: null,
  };
  const show = () => view.step({ ...cleared, part: "trees", ...changes(), finding: name });
  const element = button("entry", show, ...contents);
  view.watch(["finding"], () => (element.ariaCurrent = String(view.text("finding") === name)));
  return element;
}

/**
 * The changes that select a metric, or all time if it has no values, and a node.
 * @param {string | null} metric
 * @param {number | null} node
 */
function inTrees(metric, node) {
  return {
    metric: USED_METRICS.some(({ name }) => name === metric) ? metric : "time",
    call: node ? data.nodes[node].callpath : null,
  };
}

/** @param {number} time */
function cost(time) {
  const largest = Math.max(
    ...data.losses.map((loss) => (loss.fringe ? 0 : loss.seconds)),
    ...data.origins.map((origin) => (origin.phase === "main" ? origin.cost : 0)),
  );
  return make(
    "span.cost",
    make("b", seconds(time)),
    make("span.faint", percent(time / data.total_time)),
    meter([time / largest, "waiting"]),
  );
}

/**
 * @param {Loss} loss
 * @param {boolean} isDetailed
 * @param {Timeline | undefined} timeline
 */
function lossEntry(loss, isDetailed, timeline) {
  const { title, text, metric, node, there, who, instance } = loss;
  const advice = isDetailed && findMetric(metric)?.advice;
  const changes = () => {
    if (!instance || !timeline) return inTrees(metric, node);
    const { hops } = instance;
    const lanes = hops.flatMap((hop) => [hop.location, hop.cause?.location ?? hop.location]);
    return {
      ...inTrees(metric, node),
      ...timeline.around(spanOf(hops)),
      ...timeline.aroundLanes(lanes),
      part: "timeline",
    };
  };
  const isPart = there !== null && there < 0.995 * loss.seconds;
  return entry(
    `loss.${data.losses.indexOf(loss)}`,
    changes,
    cost(loss.seconds),
    make(
      "span.about",
      make("b", title),
      isDetailed && text && make("span", text),
      node !== null && make("span", isPart && `${seconds(there)} of it in `, showNode(node)),
      who && make("span.faint", `on ${who}`),
      advice && make("span", make("b", "Try: "), advice),
    ),
  );
}

/** @param {Origin} origin */
function originEntry(origin) {
  const { node, who, direct, propagated, gain_balanced, gain_halved } = origin;
  return entry(
    `origin.${data.origins.indexOf(origin)}`,
    () => inTrees("delay", node),
    cost(origin.cost),
    make(
      "span.about",
      showNode(node),
      make("span.faint", `on ${who}`),
      make("span.faint", `${seconds(direct)} directly, ${seconds(propagated)} passed on`),
      make(
        "span",
        gainChip("If balanced", gain_balanced),
        gainChip("If twice as fast", gain_halved),
      ),
    ),
  );
}

/**
 * An entry of one line, which leads to a node in the trees.
 * @param {string} name
 * @param {string} metric
 * @param {number | null} node
 * @param {string} value
 * @param {number} share
 * @param {Content[]} about
 */
function slimEntry(name, metric, node, value, share, ...about) {
  const figures = make("span", make("b", value), make("span.faint", ` ${percent(share)}`));
  const element = entry(name, () => inTrees(metric, node), figures, make("span.about", ...about));
  element.classList.add("slim");
  return element;
}

/**
 * @param {string} change
 * @param {number | null} gain Null if it is not predicted.
 */
function gainChip(change, gain) {
  if (gain === null || gain < 0.0005 * data.trace.duration) return null;
  return make("span.gain", `${change}: −${seconds(gain)} (${percent(gain / data.trace.duration)})`);
}

/**
 * The call paths with the most of a metric, without their callees.
 * @param {string} name The metric's, and that of its card.
 * @param {string} title
 */
function showLargest(name, title) {
  const MOST = 6;
  const metric = findMetric(name);
  if (!metric?.total) return;
  const own = ownValues(metric);
  const nodes = [...own.keys()]
    .filter((node) => own[node] >= metric.total / 1000)
    .sort((a, b) => own[b] - own[a]);
  const whole = metric.unit === "seconds" ? data.total_time : metric.total;
  const rows = nodes
    .slice(0, MOST)
    .map((node) =>
      slimEntry(
        `${name}.${node}`,
        name,
        node,
        amount(own[node], metric.unit),
        own[node] / whole,
        showNode(node, 50),
      ),
    );
  fill(byId(name), make("h3", `${title} `, make("span", "without callees")), ...rows);
}

/** @param {Timeline | undefined} timeline */
function showFindings(timeline) {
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
      losses.some((loss) => loss.instance) && make("span", "click for the longest instance"),
    ),
    ...losses.map((loss, i) => lossEntry(loss, i < DETAILED, timeline)),
    !losses.length &&
      make(
        "p",
        data.account.threads
          ? "No waiting was found."
          : "The trace records no calls, so waiting cannot be seen.",
      ),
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
      ...origins.map(originEntry),
    );
  const fringe = [
    ...data.losses
      .filter(({ fringe, seconds }) => fringe && seconds >= least)
      .map((loss) => lossEntry(loss, false, timeline)),
    ...data.origins.filter(({ phase, cost }) => phase !== "main" && cost >= least).map(originEntry),
  ];
  if (fringe.length) fill(byId("fringe"), make("h3", "Start-up and shutdown"), ...fringe);
  showLargest("execution", "Where time is spent");
  showLargest("samples", "Where the samples fall");
}
