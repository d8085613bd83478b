// What to fix, where the run loses time, and why. A click on an entry sets the whole view, so nothing of the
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

/** Shares are of the time of all threads in the account's window. */
function mainTime() {
  return data.account.host.total;
}

/** @param {number} time */
function cost(time) {
  const losses = [...data.losses, ...data.audit.unexplained].map((loss) => loss.seconds);
  const largest = Math.max(...losses, ...data.origins.map((origin) => origin.cost));
  return make(
    "span.cost",
    make("b", seconds(time)),
    make("span.faint", percent(time / mainTime())),
    meter([time / largest, "waiting"]),
  );
}

/**
 * @param {number | null} callpath
 * @param {string | null} [note]
 * @param {number} [length]
 */
function showCallpath(callpath, note, length) {
  if (callpath !== null && !callpaths.has(callpath)) return make("span", `call path ${callpath}`);
  const place = callpath === null ? null : placeOf(callpath, length);
  return showPlace(place && { ...place, source: note || place.source });
}

/** What an empty list of waits means. */
function noWaiting() {
  if (!data.account.threads) return "The trace records no calls, so waiting cannot be seen.";
  const isBlind = data.account.host.waiting === null || isUnmeasured("waiting");
  return isBlind
    ? "Not all waiting could be measured, and none was found in the rest."
    : "No waiting was found.";
}

/**
 * @param {Fix} fix
 * @param {number} index
 */
function fixEntry({ action, callpath, gain, main_gain, who, evidence, reason }, index) {
  const isCause = data.origins.some((origin) => origin.callpath === callpath);
  const isWhole = !data.within && data.from <= data.main_from && data.to >= data.main_to;
  const share = isWhole && main_gain !== null ? main_gain / data.audit.runtime : NaN;
  const why = [who && `on ${who}`, evidence, reason]
    .filter(Boolean)
    .join("; ")
    .replace("; which", ", which");
  return entry(
    `fix.${index}`,
    () => inTrees(isCause ? "delay" : "time", nodeOf(callpath)),
    gain === null
      ? make("span.faint", data.unmeasured.length ? "unknown" : "no gain")
      : make("span.cost", make("b", `−${seconds(gain)}`), make("span.faint", percent(share))),
    make(
      "span.about",
      make("span", make("b", `${action} `), callpath !== null && showCallpath(callpath, null, 90)),
      make("span", why),
    ),
  );
}

/**
 * @param {Unexplained} unexplained
 * @param {number} index
 */
function unexplainedEntry({ line, seconds: time, callpaths: places }, index) {
  return entry(
    `unexplained.${index}`,
    () => inTrees("time", nodeOf(places[0]?.callpath)),
    cost(time),
    make(
      "span.about",
      make("b", `Unexplained ${{ io: "I/O", idle: "idleness" }[line] ?? line}`),
      ...places.map((place) =>
        make("span", `${seconds(place.seconds)} in `, showCallpath(place.callpath, place.note)),
      ),
    ),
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
      make(
        "span",
        make("b", title),
        findMetric(metric)?.inferred && make("span.faint", " (inferred)"),
      ),
      isDetailed && text && make("span", text),
      node !== null && make("span", isPart && `${seconds(there)} of it in `, showNode(node)),
      who && make("span.faint", `on ${who}`),
      advice && make("span", make("b", "Try: "), advice),
    ),
  );
}

/** @param {Origin} origin */
function originEntry(origin) {
  const { callpath, note, who, direct, propagated } = origin;
  return entry(
    `origin.${data.origins.indexOf(origin)}`,
    () => inTrees("delay", nodeOf(callpath)),
    cost(origin.cost),
    make(
      "span.about",
      showCallpath(callpath, note),
      make("span.faint", `on ${who}`),
      make("span.faint", `${seconds(direct)} directly, ${seconds(propagated)} passed on`),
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

function showCostliest() {
  const rows = data.audit.costliest.map(({ callpath, seconds: time, note }, index) =>
    slimEntry(
      `costly.${index}`,
      "time",
      nodeOf(callpath),
      seconds(time),
      time / mainTime(),
      showCallpath(callpath, note, 50),
    ),
  );
  if (rows.length)
    fill(
      byId("costliest"),
      make("h3", "Where time is spent ", make("span", "without callees")),
      ...rows,
    );
}

function showSamples() {
  const MOST = 5;
  const metric = findMetric("samples");
  if (!metric?.total) return;
  const own = ownValues(metric);
  const nodes = [...own.keys()].filter((node) => own[node]).sort((a, b) => own[b] - own[a]);
  const rows = nodes
    .slice(0, MOST)
    .map((node) =>
      slimEntry(
        `samples.${node}`,
        "samples",
        node,
        count(own[node]),
        own[node] / metric.total,
        showNode(node, 50),
      ),
    );
  fill(byId("samples"), make("h3", "Where the samples fall"), ...rows);
}

/**
 * Findings and unexplained time stand in one order. Only the first few large ones get advice.
 * @param {Timeline | undefined} timeline
 */
function showLosses(timeline) {
  const rows = [
    ...data.losses.map((loss, i) => ({
      time: loss.seconds,
      row: lossEntry(loss, i < 3 && loss.seconds >= 0.02 * mainTime(), timeline),
    })),
    ...data.audit.unexplained.map((rest, i) => ({
      time: rest.seconds,
      row: unexplainedEntry(rest, i),
    })),
  ].sort((a, b) => b.time - a.time);
  const isCertain =
    data.account.threads > 0 && data.account.host.waiting !== null && !isUnmeasured("waiting");
  fill(
    byId("losses"),
    make(
      "h3",
      "Where time is lost ",
      data.losses.some((loss) => loss.instance) && make("span", "click for the longest instance"),
    ),
    ...rows.map(({ row }) => row),
    !rows.length && make("p", isCertain ? "No loss is large enough to list." : noWaiting()),
  );
}

/** @param {Timeline | undefined} timeline */
function showFindings(timeline) {
  const { fixes, healthy } = data.audit;
  if (fixes.length)
    fill(
      byId("fixes"),
      make(
        "h3",
        healthy ? "To go faster still " : "What to fix ",
        make("span", "and the run time that it gains"),
      ),
      ...fixes.map(fixEntry),
    );
  showLosses(timeline);
  const origins = data.origins.filter((origin) => origin.cost >= 0.005 * mainTime());
  if (origins.length)
    fill(
      byId("origins"),
      make("h3", "Root causes ", make("span", "and the waiting that they cause")),
      ...origins.map(originEntry),
    );
  showCostliest();
  showSamples();
}
