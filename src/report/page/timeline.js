// Moving through the timeline, and the chain of causes below it.
"use strict";

/**
 * One wait of a chain, in words.
 * @param {Hop} hop
 */
function describeHop({ title, label, node, from, to, cause }) {
  const item = make(
    "li",
    make("b", label),
    ` waits ${seconds(to - from)} (${title}) in `,
    place(node, 40),
  );
  if (!cause) return item;
  item.append(" for ", make("b", cause.label));
  if (cause.delayed !== null)
    item.append(
      `, which spent ${seconds(cause.work)} against ${seconds(cause.waiter_work)} in `,
      place(cause.delayed, 40),
    );
  if (cause.waited > 0) item.append(`, and waited ${seconds(cause.waited)} itself`);
  return item;
}

class Timeline {
  /** @param {Scene} scene */
  constructor(scene) {
    this.canvas = byId("lanes");
    this.overview = this.lanes = new Lanes(scene);
    /** @type {Hop[]} */
    this.chain = [];
    const present = new Set(data.nodes.map(({ activity }) => activity));
    fill(
      byId("legend"),
      ...ACTIVITIES.map(({ color, title }, activity) => present.has(activity) && key(color, title)),
      key("wait", "Waiting"),
      key("ink", "Critical path"),
    );
    byId("zoom-in").addEventListener("click", () => this.zoom(0.5));
    byId("zoom-out").addEventListener("click", () => this.zoom(2));
    byId("zoom-reset").addEventListener("click", () => this.reset());
    byId("timeline").addEventListener("change", () => this.draw());
    onKeys(this.canvas, {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.reset(),
      ArrowLeft: () => this.move(-0.2),
      ArrowRight: () => this.move(0.2),
    });
    this.followPointer();
  }

  followPointer() {
    const { canvas } = this;
    let dragged = 0;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      dragged = event.clientX;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return this.point(event);
      this.move((dragged - event.clientX) / this.lanes.width);
      dragged = event.clientX;
    });
    canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
    canvas.addEventListener("dblclick", (event) =>
      this.zoom(0.25, this.lanes.timeAt(event.offsetX)),
    );
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(2 ** clamp(event.deltaY / 100, -1, 1), this.lanes.timeAt(event.offsetX));
      },
      { passive: false },
    );
  }

  /** @param {PointerEvent} event */
  point(event) {
    const { lanes } = this;
    const row = Math.floor((event.offsetY - Lanes.AXIS) / lanes.rowHeight);
    const time = lanes.timeAt(event.offsetX);
    const segment = lanes.scene.rows[row] && time >= lanes.from && lanes.segmentAt(row, time);
    const tip = byId("tip");
    tip.hidden = !segment;
    if (!segment) return;
    const wait = lanes.waitAt(row, time);
    const detail = lanes.scene.bins
      ? `mostly this; ${percent(segment.waiting)} waiting`
      : seconds(segment.to - segment.from);
    fill(
      tip,
      place(segment.node),
      make("p.faint", `${lanes.scene.rows[row].label}: ${detail}`),
      wait && make("p", make("b", wait.metric.title), ` ${seconds(wait.to - wait.from)}`),
    );
    tip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - 440)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  }

  /**
   * Shows as much of a window as the scene has.
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const { scene } = this.lanes;
    const whole = scene.to - scene.from;
    const length = clamp(to - from, Math.max(whole * 1e-7, scene.to * 1e-12), whole);
    this.lanes.from = clamp(from, scene.from, scene.to - length);
    this.lanes.to = this.lanes.from + length;
    byId("tip").hidden = true;
    this.draw();
  }

  /**
   * @param {number} factor
   * @param {number} pivot The time that stays in place.
   */
  zoom(factor, pivot = (this.lanes.from + this.lanes.to) / 2) {
    this.show(pivot - (pivot - this.lanes.from) * factor, pivot + (this.lanes.to - pivot) * factor);
  }

  /** @param {number} windows */
  move(windows) {
    const { from, to } = this.lanes;
    this.show(from + windows * (to - from), to + windows * (to - from));
  }

  reset() {
    this.lanes = this.overview;
    this.chain = [];
    fill(byId("chain"));
    this.show(-Infinity, Infinity);
  }

  /**
   * Brings a window, with some time around it, before the reader's eyes.
   * @param {number} from
   * @param {number} to
   */
  visit(from, to) {
    this.show(from - (to - from), to + (to - from) / 2);
    byId("timeline").scrollIntoView();
    this.canvas.focus({ preventScroll: true });
  }

  /**
   * @param {string} title
   * @param {Instance} instance
   */
  showInstance(title, { hops, skipped, scene }) {
    this.lanes = scene ? new Lanes(scene) : this.overview;
    this.chain = hops;
    fill(
      byId("chain"),
      make("h3", "The longest instance ", make("span", `of ${title}, and what led to it`)),
      make("ol", ...hops.map(describeHop)),
      skipped > 0 && make("p.faint", `${plural(skipped, "wait")} before the last are left out.`),
    );
    this.visit(Math.min(...hops.map(({ from }) => from)), Math.max(...hops.map(({ to }) => to)));
  }

  draw() {
    const isCrowded = this.lanes.draw(this.canvas, this.chain);
    const { from, to, scene } = this.lanes;
    const parts = [
      `${seconds(to - from)} from ${Number(from.toFixed(9))} s`,
      this.lanes !== this.overview && `close-up of ${plural(scene.rows.length, "location")}`,
      scene.bins && `bins of ${seconds((scene.to - scene.from) / scene.bins)}`,
      isCrowded && "zoom in for messages",
    ];
    this.canvas.ariaLabel = byId("window").textContent = parts.filter(Boolean).join(" · ");
  }
}
