// Predicts the run after a change. The view's "whatif" is a call path, its "change" is a factor or a
// way to balance, its "callees" may be 0, and its "run" says whether the timeline shows the outcome.
"use strict";

/** @param {number} callpath */
function whatIfButton(callpath) {
  return button(
    "",
    () => view.step({ whatif: callpath, change: null, run: null, part: "timeline" }),
    "What if…",
  );
}

class WhatIf {
  static MOST_CHOICES = 100;

  /**
   * @param {Timeline} timeline
   * @param {Server} server
   */
  constructor(timeline, server) {
    this.timeline = timeline;
    this.server = server;
    this.callpath = inputOf("whatif-callpath");
    this.kind = inputOf("whatif-kind");
    this.factor = inputOf("whatif-factor");
    this.outcome = byId("prediction");
    this.asker = new Asker(this.outcome, (message) => {
      fill(this.outcome, make("p.warning", message));
      byId("runs").hidden = true;
      view.adjust({ run: null });
    });
    this.kind.addEventListener("change", () => this.showFactor());
    byId("whatif").addEventListener("submit", (event) => {
      event.preventDefault();
      const change = this.kind.value || Number(this.factor.value) / 100;
      view.step({
        whatif: this.callpath.value,
        change,
        callees: inputOf("whatif-callees").checked ? null : 0,
        run: "predicted",
        object: null,
        range: null,
      });
    });
    byId("runs").addEventListener("change", () =>
      view.step({ run: inputOf("run-predicted").checked ? "predicted" : null, object: null }),
    );
    view.watch(CHANGE_KEYS, () => this.follow());
    view.watch(
      ["run"],
      () => (inputOf(isPredicted() ? "run-predicted" : "run-recorded").checked = true),
    );
  }

  /** The fixes and the root causes, and then the call paths with the most time of their own. */
  static choices() {
    const metric = findMetric("execution");
    const costliest = Array.from(metric ? ownValues(metric) : [], (time, node) => ({ node, time }))
      .sort((a, b) => b.time - a.time)
      .slice(0, WhatIf.MOST_CHOICES);
    const causes = [...data.audit.fixes, ...data.origins].map(({ callpath }) => ({
      node: nodeOf(callpath) ?? 0,
    }));
    return [...causes, ...costliest]
      .filter(({ node }) => node)
      .map(({ node }) => data.nodes[node].callpath);
  }

  showFactor() {
    byId("whatif-share").hidden = this.factor.disabled = this.kind.value !== "";
  }

  follow() {
    const [callpath, change] = [view.number("whatif"), view.text("change")];
    const choices = new Set([...WhatIf.choices(), ...(callpath === undefined ? [] : [callpath])]);
    const label = (/** @type {number} */ at) =>
      callpaths.has(at) ? placeOf(at).path : `call path ${at}`;
    fill(
      this.callpath,
      ...[...choices].map((at) => new Option(label(at), String(at), false, at === callpath)),
    );
    const factor = view.number("change");
    if (change !== null) this.kind.value = factor === undefined ? change : "";
    if (factor !== undefined) this.factor.value = String(Number((100 * factor).toPrecision(9)));
    inputOf("whatif-callees").checked = view.text("callees") !== "0";
    this.showFactor();
    this.asker.cancel();
    this.timeline.predictedEnd = 0;
    byId("runs").hidden = callpath === undefined || change === null;
    fill(this.outcome);
    if (callpath === undefined) return;
    if (change === null) return void requestAnimationFrame(() => this.kind.focus());
    fill(this.outcome, "Replaying the run…");
    this.asker.run(
      (signal) => this.server.ask("runtime", chosenChange(), signal),
      ({ runtime }) => this.show(runtime),
    );
  }

  /** @param {number} runtime */
  show(runtime) {
    const { duration } = data.trace;
    const gain = Math.abs(duration - runtime);
    const verdict = `${runtime < duration ? "Saves" : "Costs"} ${seconds(gain)} (${percent(gain / duration)} of the whole run)`;
    fill(
      this.outcome,
      make("b", gain < timeOf(0.5) ? "Saves nothing" : verdict),
      `: the run would take ${seconds(runtime)} instead of ${seconds(duration)}.`,
      isUnmeasured("waiting") &&
        " Some calls lack their records, so the replay may miss who waits for the change.",
    );
    this.timeline.predictedEnd = runtime;
    this.timeline.draw();
  }
}
