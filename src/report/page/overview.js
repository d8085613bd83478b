// The strip above the lanes: the whole run on all locations, and the part of it that is in sight.
"use strict";

class Overview {
  /**
   * @param {TimelineData} timeline
   * @param {Layout} layout
   * @param {(time: number, lane: number | null) => void} visit
   */
  constructor(timeline, layout, visit) {
    this.layout = layout;
    this.timeline = timeline;
    this.canvas = byId("overview");
    this.canvas.hidden = !timeline.overview;
    this.height = timeline.overview?.rows === 1 ? 26 : 48;
    /** @type {{palette: Palette, picture: HTMLCanvasElement} | undefined} */
    this.cache = undefined;
    const point = (/** @type {PointerEvent} */ { offsetX, offsetY }) => {
      const part = (offsetX - layout.left) / layout.width;
      const lane = clamp(offsetY / this.height, 0, 1) * timeline.active;
      visit(
        timeline.from + part * (timeline.to - timeline.from),
        timeline.overview?.rows === 1 ? null : Math.floor(lane),
      );
    };
    this.canvas.addEventListener("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      point(event);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (this.canvas.hasPointerCapture(event.pointerId)) point(event);
    });
  }

  /** @param {NonNullable<TimelineData["overview"]>} overview */
  picture({ rows, columns, shares }) {
    if (this.cache?.palette === palette) return this.cache.picture;
    const [height, width] = [96 / rows, 1 + data.activities.length];
    const picture = Object.assign(document.createElement("canvas"), { width: columns, height: 96 });
    const pen = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
    rowsOf(shares, width, (row) => row.map((share) => share / 1000)).forEach((bin, i) => {
      const top = Math.floor(i / columns) * height;
      drawShares(pen, i % columns, 1, [top, height], bin.slice(1), bin[0]);
    });
    this.cache = { palette, picture };
    return picture;
  }

  draw() {
    const { layout } = this;
    const { overview, from, to, active } = this.timeline;
    if (!overview) return;
    const pen = prepare(this.canvas, this.height);
    const { left, width } = layout;
    pen.fillStyle = palette.color("hover");
    pen.fillRect(left, 0, width, this.height);
    pen.drawImage(this.picture(overview), left, 0, width, this.height);
    pen.fillStyle = palette.color("faint");
    pen.fillText(isPredicted() ? "As recorded" : "All lanes", 12, this.height / 2);
    const [start, end] = [layout.from, layout.to].map(
      (time) => left + width * clamp((time - from) / (to - from), 0, 1),
    );
    const lanes = layout.inSight.map((location) =>
      isCounterLane(location)
        ? active
        : countWhile(ALL_LANES.subarray(0, active), (at) => at < location),
    );
    const [top, bottom] =
      overview.rows === 1
        ? [0, this.height]
        : [Math.min(...lanes), Math.max(...lanes) + 1].map((lane) => (this.height * lane) / active);
    pen.strokeStyle = palette.color("ink");
    pen.lineWidth = 2;
    pen.strokeRect(
      Math.min(start, left + width - 3),
      Math.min(top + 1, this.height - 3),
      Math.max(2, end - start - 1),
      Math.max(2, Math.min(bottom, this.height) - top - 2),
    );
  }
}
