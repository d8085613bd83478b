// The timeline: it follows the view, gets the scene for it, and has it drawn. Its keys in the view
// are "from" and "to", "top" (the first lane in sight), "open", "only" and "hide".
"use strict";

class Timeline {
  /** Browsers limit an element's height, so a longer list of lanes scrolls faster. */
  static TALLEST = 4e6;

  /**
   * @param {TimelineData} timeline
   * @param {Server | Archive} source
   */
  constructor(timeline, source) {
    this.bounds = timeline;
    this.source = source;
    this.canvas = byId("lanes");
    this.scroller = byId("scroller");
    this.layout = new Layout();
    this.overview = new Overview(timeline, this.layout, (time, lane) => this.centre(time, lane));
    /** @type {Scene | undefined} The latest, which may be for an earlier view. */
    this.scene = undefined;
    /** @type {Map<string | Scene, ArrayLike<number>>} Lists of lanes, which Layout tells by identity. */
    this.lists = new Map();
    this.asked = "";
    this.problem = "";
    this.asker = new Asker(this.canvas, (message) => {
      this.problem = message;
      this.draw();
    });
    /** @type {Message[]} Those that are drawn. */
    this.messages = [];
    /** @type {{chosen?: Details, hops: Hop[], range?: {from: number, to: number}}} */
    this.marks = { hops: [] };
    /** The end of the predicted run, where there is one. */
    this.predictedEnd = 0;
    /** @type {number | undefined} The "top" to which the lanes are scrolled. */
    this.top = undefined;

    const present = new Set(data.nodes.slice(1).map(({ activity }) => activity));
    fill(
      byId("legend"),
      ...data.activities.map((name, activity) => present.has(activity) && key(name, TITLES[name])),
      key("waiting", TITLES.waiting),
      key("ink", "Critical path"),
    );
    byId("zoom-in").addEventListener("click", () => view.step(this.zoomed(0.5)));
    byId("zoom-out").addEventListener("click", () => view.step(this.zoomed(2)));
    byId("zoom-reset").addEventListener("click", () => this.reset());
    byId("all-lanes").addEventListener("click", () =>
      view.step({ only: null, top: this.layout.inSight[0] }),
    );
    const boxes = [...byId("layers").querySelectorAll("input")];
    byId("layers").addEventListener("change", () =>
      view.step({ hide: boxes.flatMap((box) => (box.checked ? [] : box.name)).join() }),
    );
    view.watch(["hide"], () => boxes.forEach((box) => (box.checked = this.shows(box.name))));
    this.scroller.addEventListener("scroll", () => this.followScroller());
    view.watch(["run", ...CHANGE_KEYS], () => (this.scene = undefined));
    view.watch(
      [..."from to top open only hide finding range iteration run".split(" "), ...CHANGE_KEYS],
      () => this.draw(),
    );
  }

  /** @param {string} layer */
  shows(layer) {
    return !view.text("hide")?.includes(layer);
  }

  /**
   * As much of a window as the run has, as changes to the view.
   * @param {number} from
   * @param {number} to
   */
  window(from, to) {
    const first = this.bounds.from;
    const last = Math.max(this.bounds.to, isPredicted() ? this.predictedEnd : 0);
    const length = clamp(to - from, Math.max(timeOf(8), last * 1e-12), last - first);
    const start = clamp(from, first, last - length);
    const digits = clamp(Math.ceil(5 - Math.log10(length)), 0, 20);
    return { from: Number(start.toFixed(digits)), to: Number((start + length).toFixed(digits)) };
  }

  /**
   * @param {number} factor
   * @param {number} pivot The time that stays in place.
   */
  zoomed(factor, pivot = (this.layout.from + this.layout.to) / 2) {
    const { from, to } = this.layout;
    return this.window(pivot - (pivot - from) * factor, pivot + (to - pivot) * factor);
  }

  /** @param {number} windows */
  move(windows) {
    const { from, to } = this.layout;
    view.adjust(this.window(from + windows * (to - from), to + windows * (to - from)));
  }

  /**
   * @param {number} time
   * @param {number | null} lane An index among all lanes.
   */
  centre(time, lane) {
    const half = (this.layout.to - this.layout.from) / 2;
    const first = Math.max(0, (lane ?? 0) - (this.layout.inSight.length >> 1));
    const lanes = lane === null ? {} : { top: ALL_LANES[first], only: null };
    view.adjust({ ...this.window(time - half, time + half), ...lanes });
  }

  reset() {
    view.step({ ...this.window(-Infinity, Infinity), only: null, finding: null, iteration: null });
  }

  /**
   * The changes that bring a span into sight, with some time around it.
   * @param {{from: number, to: number}} span
   */
  around({ from, to }) {
    const length = to - from || (this.layout.to - this.layout.from) / 4;
    return this.window(from - length, to + length / 2);
  }

  /**
   * The changes that bring some lanes into sight. Lanes that lie far apart are shown alone.
   * @param {number[]} locations
   * @returns {Changes}
   */
  aroundLanes(locations) {
    const sight = this.layout.inSight;
    if (locations.every((location) => sight.includes(location))) return {};
    const all = this.source instanceof Archive ? this.listOf(this.source.whole) : ALL_LANES;
    const indices = locations.map((location) => Array.prototype.indexOf.call(all, location));
    const [first, last] = [Math.min(...indices), Math.max(...indices)];
    const spare = Math.floor(Layout.room / 14) - (last - first + 1);
    if (first < 0 || spare < 0)
      return { only: [...new Set(locations)].sort((a, b) => a - b), top: null };
    return { only: null, top: all[Math.max(0, first - (spare >> 1))] };
  }

  /** @param {number} location */
  toggle(location) {
    const open = new Set(view.numbers("open"));
    if (!open.delete(location)) open.add(location);
    view.step({ open: [...open] });
  }

  /** @param {Scene} scene */
  listOf(scene) {
    if (!this.lists.has(scene)) this.lists.set(scene, [...scene.lanes.keys()]);
    return /** @type {ArrayLike<number>} */ (this.lists.get(scene));
  }

  /** A file shows a finding's close-up while that holds the window. */
  chooseLanes() {
    const { source, layout } = this;
    if (source instanceof Archive) {
      const { closeUp } = source;
      const slack = (layout.to - layout.from) / 100;
      const holds =
        closeUp && closeUp.from <= layout.from + slack && layout.to - slack <= closeUp.to;
      this.scene = holds ? closeUp : source.whole;
      if (holds) return this.listOf(closeUp);
    }
    const all = source instanceof Archive ? this.listOf(source.whole) : ALL_LANES;
    const only = view.text("only");
    if (!only) return all;
    const wanted = new Set(view.numbers("only"));
    const list = this.lists.get(only) ?? Array.from(all).filter((location) => wanted.has(location));
    this.lists.set(only, list);
    return list.length ? list : all;
  }

  /** The pixels of lanes for each pixel of the scroller. */
  get gearing() {
    const hidden = this.layout.total + Layout.AXIS - this.layout.height;
    return Math.max(1, hidden / Timeline.TALLEST);
  }

  followScroller() {
    const { layout } = this;
    const scroll = this.scroller.scrollTop * this.gearing;
    if (Math.abs(scroll - layout.scroll) <= this.gearing) return;
    layout.scroll = scroll;
    const index = layout.indexAt(scroll);
    this.top = index ? layout.locations[index] : undefined;
    if (this.top === view.number("top")) this.draw();
    else view.adjust({ top: this.top });
  }

  /** Sets the layout from the view. */
  arrange() {
    const { layout } = this;
    const hasMain = data.main_from < data.main_to; // Start-up often takes half of a short run.
    const [from, to] = hasMain ? [data.main_from, data.main_to] : [-Infinity, Infinity];
    Object.assign(layout, this.window(view.number("from") ?? from, view.number("to") ?? to));
    const lanes = this.chooseLanes();
    const hasMoved = lanes !== layout.locations || this.top !== view.number("top");
    layout.setLanes(lanes);
    layout.setOpen(view.numbers("open"), this.scene);
    layout.height = Layout.AXIS + Math.min(layout.total, Layout.room + layout.laneHeight / 2);
    const hidden = layout.total + Layout.AXIS - layout.height;
    this.top = view.number("top");
    if (hasMoved) layout.scroll = layout.offset(layout.indices.get(this.top ?? NaN) ?? 0);
    layout.scroll = clamp(layout.scroll, 0, hidden);
    this.scroller.style.height = `${layout.height}px`;
    byId("spacer").style.height = `${hidden / this.gearing}px`;
  }

  /** Asks for the scene of the view, unless it has. */
  ask() {
    const { source, layout } = this;
    if (!(source instanceof Server)) return;
    const lanes = layout.inSight.slice(0, 256).map((at) => (layout.open.has(at) ? `${at}*` : at));
    const columns = clamp(Math.round(layout.width), 1, 2048);
    const terms = { from: layout.from, to: layout.to, lanes: lanes.join(), columns };
    const question = JSON.stringify([terms, isPredicted() && chosenChange()]);
    if (question === this.asked && (this.scene || this.problem || this.canvas.ariaBusy === "true"))
      return;
    this.asked = question;
    this.asker.run(
      async (signal) => {
        await new Promise((resume) => setTimeout(resume, 8)); // The next step of a drag may come.
        return source.ask("scene", terms, signal);
      },
      (/** @type {SceneData} */ scene) => {
        this.scene = new Scene(scene);
        this.problem = "";
        this.draw();
      },
    );
  }

  draw() {
    const { layout, canvas } = this;
    this.arrange();
    const pen = prepare(canvas, layout.height);
    if (Math.abs(this.scroller.scrollTop * this.gearing - layout.scroll) > this.gearing)
      this.scroller.scrollTop = layout.scroll / this.gearing;
    const lanes = layout.inSight.flatMap((location) => this.scene?.lanes.get(location) ?? []);
    for (const { label, name } of lanes) {
      const texts = layout.laneHeight >= 26 ? [label, name] : [`${label}  ${name}`];
      const needed = Math.max(...texts.map((text) => pen.measureText(text).width));
      layout.left = Math.max(layout.left, Math.ceil(Math.min(needed + 22, 190)));
    }
    layout.width = Math.max(1, canvas.clientWidth - layout.left);
    this.ask();
    const marks = new MarkPainter(pen, layout);
    const painter = new LanePainter(pen, layout, this.shows("waits"));
    marks.drawAxis();
    /** @type {(x: number, y: number, draw: () => void) => void} */
    const clipped = (x, y, draw) => {
      pen.save();
      pen.beginPath();
      pen.rect(x, y, canvas.clientWidth, layout.height);
      pen.clip();
      draw();
      pen.restore();
    };
    clipped(0, Layout.AXIS, () => lanes.forEach((lane) => painter.drawLabel(lane)));
    clipped(layout.left, Layout.AXIS, () => {
      for (const lane of lanes) painter.draw(lane);
      this.drawLinks(marks);
    });
    clipped(layout.left, 0, () => this.drawRanges(marks));
    this.overview.draw();
    this.describe(painter.hasBins);
  }

  /** @param {MarkPainter} marks */
  drawLinks(marks) {
    const { scene, layout } = this;
    const messages =
      scene && this.shows("messages") ? MarkPainter.messagesInSight(layout, scene) : [];
    this.isCrowded = !messages;
    marks.drawMessages((this.messages = messages ?? []));
    if (scene?.legs && this.shows("path")) marks.drawPath(scene.legs);
    this.marks.hops.forEach((hop, index) => marks.drawHop(hop, index + 1));
    const { chosen } = this.marks;
    const thing = chosen && scene?.find(view.text("object") ?? "");
    if (thing?.type === "message") return marks.drawMessages([thing], true);
    if (chosen && !view.text("object")?.startsWith("message"))
      marks.drawFrame(chosen, layout.band(chosen.location));
    if (thing?.type === "visit" && layout.open.has(thing.location))
      marks.drawFrame(thing, layout.rowBand(thing.location, thing.depth));
  }

  /** @param {MarkPainter} marks */
  drawRanges(marks) {
    const step = data.iterations?.steps.find(({ number }) => number === view.number("iteration"));
    if (step && !isPredicted()) marks.drawRange(step, `Iteration ${step.number}`);
    if (isPredicted() && this.predictedEnd && this.predictedEnd < this.bounds.to)
      marks.drawRange({ from: this.predictedEnd, to: this.bounds.to }, "Saved");
    const [from, to] = view.numbers("range");
    const range = this.marks.range ?? (from < to ? { from, to } : undefined);
    if (range) marks.drawRange(range, seconds(range.to - range.from));
  }

  /**
   * Says what is in sight, and what is not.
   * @param {boolean} hasBins
   */
  describe(hasBins) {
    const { scene, layout, source } = this;
    const isFile = source instanceof Archive;
    const [shown, all] = [layout.locations.length, ALL_LANES.length];
    const zoomFor = (/** @type {string} */ what) =>
      isFile ? `${what} only in earl view` : `zoom in for ${what}`;
    const parts = [
      isPredicted() && "predicted",
      `${seconds(layout.to - layout.from)} from ${instant(layout.from, layout.pixel)}`,
      isFile && scene !== source.whole && "close-up",
      shown < all && `${count(shown)} of ${plural(all, "lane")}`,
      scene && hasBins && `in bins of ${seconds(scene.binWidth)}`,
      this.isCrowded && (scene?.messages ? "zoom in for messages" : zoomFor("messages")),
      scene && !scene.legs && this.shows("path") && zoomFor("the critical path"),
    ];
    byId("all-lanes").hidden = !view.text("only") || (isFile && scene !== source.whole);
    this.canvas.ariaLabel = byId("window").textContent = parts.filter(Boolean).join(" · ");
    const isCoarse =
      isFile && hasBins && scene && scene.binWidth > LanePainter.WIDEST_BIN * layout.pixel;
    fill(
      byId("notice"),
      this.problem && make("p.warning", this.problem),
      isCoarse &&
        make(
          "p.warning",
          make("b", "This file cannot show the events here. "),
          `It has only sums over ${seconds(scene.binWidth)}, which are hatched, and one sample and one mean of each counter for that time. `,
          make("code", viewCommand()),
          " shows every event.",
        ),
    );
  }
}
