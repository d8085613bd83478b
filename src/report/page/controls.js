// The mouse and the keyboard on the timeline.
"use strict";

/** @typedef {{thing?: Selectable, tip: Content[]}} Hit */

class Controls {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.layout = timeline.layout;
    /** @type {{start: number, last: number, isMoving: boolean, hasLeft: boolean} | undefined} */
    this.drag = undefined;
    const { canvas } = timeline;
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.follow(event));
    canvas.addEventListener("pointerup", (event) => this.release(event));
    canvas.addEventListener("pointercancel", () => (this.drag = timeline.marks.range = undefined));
    canvas.addEventListener("pointerleave", hideTip);
    addEventListener("wheel", hideTip, { passive: true });
    canvas.addEventListener("dblclick", ({ offsetX }) => {
      if (offsetX >= this.layout.left)
        view.step(timeline.zoomed(0.25, this.layout.timeAt(offsetX)));
    });
    canvas.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    const zoom = (/** @type {number} */ factor) => () => view.adjust(timeline.zoomed(factor));
    onKeys(canvas, {
      "+": zoom(0.5),
      "=": zoom(0.5),
      w: zoom(0.5),
      "-": zoom(2),
      s: zoom(2),
      0: () => timeline.reset(),
      ArrowLeft: () => timeline.move(-0.2),
      a: () => timeline.move(-0.2),
      ArrowRight: () => timeline.move(0.2),
      d: () => timeline.move(0.2),
      ArrowUp: () => this.changeLane(-1),
      ArrowDown: () => this.changeLane(1),
      ",": () => this.stepAlong(-1),
      ".": () => this.stepAlong(1),
      Enter: () => timeline.toggle(this.location),
      r: () => view.step({ range: [this.layout.from, this.layout.to], object: null }),
      Escape: () => view.step({ object: null, range: null }),
    });
    view.watch(["from", "to", "top"], hideTip);
  }

  /** @param {PointerEvent} event */
  press({ button, offsetX, shiftKey, pointerId, pointerType }) {
    if (button > 1) return;
    this.timeline.canvas.setPointerCapture(pointerId);
    const isMoving = shiftKey || button === 1 || pointerType === "touch";
    this.drag = { start: offsetX, last: offsetX, isMoving, hasLeft: false };
  }

  /** @param {PointerEvent} event */
  follow(event) {
    const { drag, layout, timeline } = this;
    if (!drag) return showTip(event, this.hit(event.offsetX, event.offsetY)?.tip);
    drag.hasLeft ||= Math.abs(event.offsetX - drag.start) > 3;
    if (!drag.hasLeft) return;
    hideTip();
    if (drag.isMoving) timeline.move((drag.last - event.offsetX) / layout.width);
    else {
      const times = [drag.start, event.offsetX].map((x) =>
        clamp(layout.timeAt(x), layout.from, layout.to),
      );
      timeline.marks.range = { from: Math.min(...times), to: Math.max(...times) };
      timeline.draw();
    }
    drag.last = event.offsetX;
  }

  /** @param {PointerEvent} event */
  release({ offsetX, offsetY }) {
    const { drag, layout, timeline } = this;
    const { range } = timeline.marks;
    this.drag = timeline.marks.range = undefined;
    if (range && range.from < range.to) {
      const { from, to } = timeline.window(range.from, range.to);
      view.step({ range: [from, to], object: null });
    }
    if (!drag || drag.hasLeft || offsetY < Layout.AXIS) return;
    if (offsetX < layout.left) return timeline.toggle(this.locationAt(offsetY));
    const thing = this.hit(offsetX, offsetY)?.thing;
    view.step({ object: thing && nameOf(thing), range: null });
  }

  /** @param {WheelEvent} event */
  turn(event) {
    const { timeline, layout } = this;
    const across = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (event.ctrlKey || event.metaKey) {
      const factor = 2 ** clamp(event.deltaY / 100, -1, 1);
      view.adjust(timeline.zoomed(factor, layout.timeAt(event.offsetX)));
    } else if (event.shiftKey || Math.abs(across) > Math.abs(event.deltaY))
      timeline.move(across / layout.width);
    else return;
    event.preventDefault();
  }

  /** @param {number} y */
  locationAt(y) {
    return this.layout.locations[this.layout.indexAt(y - Layout.AXIS + this.layout.scroll)];
  }

  /**
   * A tip gives a whole visit, even where only a stretch between its callees is drawn.
   * @param {Selectable | undefined} thing
   * @returns {Hit | undefined}
   */
  hitOn(thing) {
    if (!thing || !this.timeline.scene) return undefined;
    const { title, label, place, from, to, members } = this.timeline.scene.describe(thing);
    const length = thing.type === "event" ? "" : ` ${seconds(to - from)}`;
    const about =
      thing.type === "message"
        ? `${bytes(thing.bytes)} from ${members[0].text} to ${label}`
        : label;
    const heading = make("p", make("b", shorten(title, 120)), length);
    return { thing, tip: [heading, place && showPlace(place), make("p.faint", about)] };
  }

  /**
   * @param {Bin | undefined} bin
   * @returns {Hit | undefined}
   */
  static hitOnBin(bin) {
    if (!bin) return undefined;
    const parts = bin.shares.map((share, i) => [data.activities[i], share]);
    const keys = /** @type {[string, number][]} */ ([...parts, ["waiting", bin.waiting]])
      .filter(([, share]) => share > 0)
      .map(([name, share]) => key(name, `${TITLES[name]} ${percent(share)}`));
    const heading = `A bin of ${seconds(bin.to - bin.from)}, in which ${plural(bin.visits, "short call")} ${bin.visits === 1 ? "starts" : "start"}`;
    return { tip: [make("b", heading), make("div.legend", ...keys)] };
  }

  /**
   * @param {Lane["tracks"][0] | undefined} track
   * @param {number} time
   * @returns {Hit | undefined}
   */
  static hitOnTrack(track, time) {
    const step = track && within(track.levels, time)[0];
    if (!track || !step) return undefined;
    const span = `${track.exact ? "for" : "the mean over"} ${seconds(step.to - step.from)}`;
    return {
      tip: [
        make("p", make("b", track.name), ` ${levelText(track, step.level)}`),
        make("p.faint", span),
      ],
    };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  messageAt(x, y) {
    return this.timeline.messages.find((message) => {
      const [x0, y0, x1, y1] = MarkPainter.lineOf(this.layout, message) ?? [];
      const [dx, dy] = [x1 - x0, y1 - y0];
      const part = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
      return Math.hypot(x0 + part * dx - x, y0 + part * dy - y) <= 2.5;
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Hit | undefined}
   */
  hit(x, y) {
    const { layout, timeline } = this;
    const location = this.locationAt(y);
    const lane = timeline.scene?.lanes.get(location);
    if (!lane || y < Layout.AXIS) return undefined;
    if (x < layout.left) return { tip: [make("b", lane.label), make("p", lane.name)] };
    const [time, near] = [layout.timeAt(x), 2 * layout.pixel];
    const message = this.hitOn(this.messageAt(x, y));
    if (message) return message;
    const bin = within(lane.bins, time)[0];
    const [tracksTop] = layout.trackBand(location, 0);
    if (y >= tracksTop)
      return Controls.hitOnTrack(lane.tracks[Math.floor((y - tracksTop) / Layout.TRACK)], time);
    const row = Math.floor((y - layout.rowBand(location, 0)[0]) / Layout.ROW);
    if (row >= 0) {
      if (bin?.visits && lane.rowOf(bin) === row) return Controls.hitOnBin(bin);
      const stretches = lane.rows[row] ?? [];
      return this.hitOn(
        (within(stretches, time)[0] ?? within(stretches, time - near, time + near)[0])?.visit,
      );
    }
    if (isCounterLane(location)) return Controls.hitOnTrack(lane.tracks[0], time);
    const [top, height] = layout.band(location);
    const wait = lane.waits.findLast((it) => {
      const [from, to] = layout.edges(it);
      return from <= x && x <= to && y >= top + LanePainter.keptAbove(height, to - from);
    });
    const isOnSamples = y >= LanePainter.sampleBand(lane, [top, height])[0];
    return (
      Controls.hitOnBin(bin) ??
      this.hitOn(isOnSamples ? within(lane.samples, time - near, time + near)[0] : undefined) ??
      this.hitOn(timeline.shows("waits") ? wait : undefined) ??
      this.hitOn(within(lane.stretches, time)[0]?.visit)
    );
  }

  /** The lane on which the keys act: that of the selected object, or the first in sight. */
  get location() {
    const chosen = Number(view.text("object")?.split(".")[1]);
    return this.layout.indices.has(chosen) ? chosen : this.layout.inSight[0];
  }

  /**
   * What the keys can select on a lane, in the order of the starts.
   * @param {number} location
   */
  thingsOn(location) {
    const lane = this.timeline.scene?.lanes.get(location);
    const things = lane ? [...lane.visits, ...lane.samples, ...lane.waits] : [];
    return things
      .filter(({ from, to }) => to >= this.layout.from && from <= this.layout.to)
      .sort((a, b) => a.from - b.from);
  }

  /** @param {number} direction */
  stepAlong(direction) {
    const things = this.thingsOn(this.location);
    const at = things.findIndex((thing) => nameOf(thing) === view.text("object"));
    const next = at < 0 ? things.at(direction > 0 ? 0 : -1) : things[at + direction];
    if (next) view.adjust({ object: nameOf(next), range: null });
    else this.timeline.move(direction / 2);
  }

  /**
   * Selects what the next lane with anything in sight does at the same time. At the edge, it scrolls.
   * @param {number} direction
   */
  changeLane(direction) {
    const { layout, timeline } = this;
    const { from, to } = timeline.marks.chosen ?? layout;
    const time = clamp((from + to) / 2, layout.from, layout.to);
    const lanes = direction > 0 ? layout.inSight : layout.inSight.reverse();
    const next = view.text("object") ? lanes.indexOf(this.location) + 1 : 0;
    if (next >= lanes.length - 2)
      timeline.scroller.scrollTop += (2 * direction * layout.laneHeight) / timeline.gearing;
    for (const things of lanes.slice(next).map((location) => this.thingsOn(location))) {
      const thing = things.findLast((it) => it.from <= time && time <= it.to) ?? things.at(0);
      if (thing) return view.adjust({ object: nameOf(thing), range: null });
    }
  }
}
