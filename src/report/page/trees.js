// The three linked trees: a metric's values spread over the call tree, and a call path's over the
// system. They follow the view's "metric", "call" and "system".
"use strict";

/**
 * Turns values of items alone into values with everything below them.
 * @param {Item[]} items
 * @param {Float64Array} own
 */
function accumulate(items, own) {
  const sums = own.slice();
  for (let i = items.length - 1; i >= 0; i--) {
    const { parent } = items[i];
    if (parent !== null) sums[parent] += sums[i];
  }
  return sums;
}

/** Hosts, ranks and locations, or else ranges of them; and the item of each group of locations. */
function systemItems() {
  const ranks = data.trace.processes;
  const span = 2 ** Math.ceil(Math.log2(ranks / 32));
  /** @type {Item[]} */
  const items = [{ name: "All locations", parent: null }];
  /** @type {Map<string, number>} */
  const branches = new Map();
  /** @type {(parent: number, name: string) => number} */
  const branch = (parent, name) => {
    const index = branches.get(`${parent} ${name}`) ?? items.push({ name, parent }) - 1;
    branches.set(`${parent} ${name}`, index);
    return index;
  };
  const { groups } = data;
  const leaves = groups.map(({ label, name, host, process }, index) => {
    let parent = host ? branch(0, host) : 0;
    const first = process - (process % span);
    if (ranks > 128) parent = branch(parent, `ranks ${first}-${Math.min(first + span, ranks) - 1}`);
    const hasSiblings = [index - 1, index + 1].some((i) => groups[i]?.process === process);
    if (name === undefined || !hasSiblings) return items.push({ name: label, parent }) - 1;
    return items.push({ name: name || label, parent: branch(parent, `rank ${process}`) }) - 1;
  });
  return { items, leaves };
}

/** The metrics that have values or are unmeasured, and those above them. */
const USED_METRICS = (() => {
  const used = new Set(
    data.metrics.filter(({ nodes, name }) => nodes || isUnmeasured(name)).map(({ name }) => name),
  );
  for (const { name, parent } of data.metrics.toReversed())
    if (parent && used.has(name)) used.add(parent);
  return data.metrics.filter(({ name }) => used.has(name));
})();

/**
 * The first of the largest values.
 * @param {Float64Array} values
 */
function topOf(values) {
  return values.reduce((top, value, i) => (value > values[top] ? i : top), 0);
}

class Trees {
  constructor() {
    this.list = USED_METRICS;
    const metrics = this.list.map(({ name, title, parent, inferred }) => ({
      name: title,
      hint: isUnmeasured(name) ? "unmeasured" : inferred ? "inferred" : undefined,
      parent: parent === null ? null : this.indexOf(parent),
    }));
    const calls = data.nodes.map(({ name, parent, source }) => ({ name, parent, hint: source }));
    const system = systemItems();
    this.leaves = system.leaves;
    const chooseMetric = (/** @type {number} */ i) => view.adjust({ metric: this.list[i].name });
    const chooseCall = (/** @type {number} */ i) =>
      view.adjust({ call: i ? data.nodes[i].callpath : null });
    const chooseSystem = (/** @type {number} */ i) => view.adjust({ system: i || null });
    this.metrics = new Tree("metric-tree", "Metric", metrics, chooseMetric, null);
    this.calls = new Tree("call-tree", "Call path", calls, chooseCall, "inclusive");
    this.system = new Tree("system-tree", "System", system.items, chooseSystem, null);
    /** @type {number[]} What each tree had selected. */
    this.before = [];
    this.metrics.values = this.list.map((metric) => this.valueOf(metric));
    for (const name of ["time", "execution"]) this.metrics.opened.add(this.indexOf(name));
    system.items.forEach(({ parent }, index) => {
      if (parent === null || (parent === 0 && data.groups[0]?.host && data.groups.length <= 128))
        this.system.opened.add(index);
    });
    byId("trees").hidden = !this.list.length;
    byId("zeros").addEventListener("change", () => this.render());
    if (this.list.length) view.watch(["metric", "call", "system"], () => this.follow());
  }

  /** @param {string | null} name */
  indexOf(name) {
    return this.list.findIndex((metric) => metric.name === name);
  }

  /**
   * A time's share is of all time, and any other metric's is of its root.
   * @param {Metric} metric
   * @returns {Value}
   */
  valueOf(metric) {
    const { total, unit } = metric;
    let root = metric;
    for (let up = findMetric(root.parent); up?.unit === unit; up = findMetric(up.parent)) root = up;
    const children = this.list.filter(
      (child) => child.parent === metric.name && child.unit === unit,
    );
    const rest = children.reduce((sum, child) => sum - child.total, total);
    const exclusive = Math.abs(rest) > 1e-12 * Math.abs(total) ? rest : 0;
    return {
      inclusive: total,
      exclusive,
      unit,
      isUnknown: !total && isUnmeasured(metric.name),
      share: total / (unit === "seconds" ? data.total_time : root.total),
    };
  }

  get metric() {
    return this.list[this.metrics.selected];
  }

  /** A tree with new values goes to the top one, unless it has a new selection too. */
  follow() {
    const trees = [this.metrics, this.calls, this.system];
    const chosen = [
      this.indexOf(view.text("metric")),
      nodeOf(view.number("call")) ?? 0,
      view.number("system") ?? 0,
    ].map((index, i) => (trees[i].items[index] ? index : 0));
    trees.forEach((tree, i) => (tree.selected = chosen[i]));
    const tops = [0, this.spreadMetric(), this.spreadCall()];
    const first = chosen.findIndex((index, i) => index !== this.before[i]);
    const targets = chosen.map((index, i) => {
      if (i > first && first >= 0 && (index === this.before[i] || !index)) return tops[i];
      return index === this.before[i] ? undefined : index;
    });
    this.before = chosen;
    trees.forEach((tree, i) => [chosen[i], targets[i] ?? 0].forEach((index) => tree.reveal(index)));
    this.render();
    targets.forEach((target, i) => target === undefined || trees[i].scrollTo(target));
  }

  /** @returns {number} The node with the top value. */
  spreadMetric() {
    const { unit, total } = this.metric;
    const own = ownValues(this.metric);
    this.calls.values = Array.from(accumulate(this.calls.items, own), (inclusive, i) => ({
      inclusive,
      exclusive: own[i],
      unit,
      share: inclusive / total,
    }));
    return topOf(own);
  }

  /** @returns {number} The item with the top value. */
  spreadCall() {
    const { nodes, cells, unit } = this.metric;
    const { selected } = this.calls;
    const within = new Set([selected]);
    data.nodes.forEach(
      ({ parent }, node) => parent !== null && within.has(parent) && within.add(node),
    );
    const { items } = this.system;
    const [all, own] = [new Float64Array(items.length), new Float64Array(items.length)];
    const values = new Float32Array(unpack(cells));
    new Uint32Array(unpack(nodes)).forEach((node, row) => {
      if (!within.has(node)) return;
      this.leaves.forEach((leaf, group) => {
        const value = values[row * this.leaves.length + group];
        all[leaf] += value;
        if (node === selected) own[leaf] = value;
      });
    });
    const [inclusive, exclusive] = [accumulate(items, all), accumulate(items, own)];
    this.system.values = items.map((_, i) => ({
      inclusive: Number(inclusive[i].toPrecision(7)), // Floats hold no more.
      exclusive: exclusive[i],
      unit,
      share: inclusive[i] / inclusive[0],
    }));
    return topOf(all);
  }

  render() {
    for (const tree of [this.metrics, this.calls, this.system]) tree.render();
    const { callpath } = data.nodes[this.calls.selected];
    const { title, name, description, advice, unit } = this.metric;
    const { inclusive } = this.system.values[this.system.selected];
    fill(
      byId("selection"),
      make(
        "p",
        make(
          "b",
          `${title}: ${!inclusive && isUnmeasured(name) ? "unknown" : amount(inclusive, unit)}`,
        ),
        " in ",
        showNode(this.calls.selected, 200),
        ` and its callees, on ${this.system.items[this.system.selected].name.replace(/^All/, "all")}`,
      ),
      make("p.faint", make("code", name), ` ${description}`),
      isUnmeasured(name) &&
        make(
          "p.warning",
          "Unmeasured: calls that it depends on lack their records, so it may be too low or too high.",
        ),
      this.metric.inferred &&
        make(
          "p.faint",
          "Some of its waits are inferred: their causes follow from order and time, and from no record.",
        ),
      advice && make("p", make("b", "Try: "), advice),
      data.served && callpath >= 0 && whatIfButton(callpath),
    );
  }
}
