// Draws what runs across the lanes: the axis, messages, the critical path, and what is selected.
"use strict";

class MarkPainter {
  /** More would hide all else. */
  static MOST_MESSAGES = 600;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Layout} layout
   */
  constructor(pen, layout) {
    this.pen = pen;
    this.layout = layout;
  }

  drawAxis() {
    const { pen, layout } = this;
    const { from, to } = layout;
    const [scale, unit] = to >= 1 ? [1, "s"] : to >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
    const step = roundStep(layout.pixel * (to / (to - from) > 1e5 ? 130 : 90));
    const digits = clamp(Math.ceil(-Math.log10(step * scale) - 1e-9), 0, 12);
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      const x = Math.round(layout.x(tick * step));
      pen.fillStyle = palette.color("line");
      pen.fillRect(x, 4, 1, layout.height);
      pen.fillStyle = palette.color("faint");
      pen.fillText(`${(tick * step * scale).toFixed(digits)} ${unit}`, x + 5, 10);
    }
  }

  /**
   * The ends of a message's line, or nothing if one of them has no lane.
   * @param {Layout} layout
   * @param {Message} message
   */
  static lineOf(layout, { from, to, sender, location }) {
    const line = [layout.x(from), layout.middle(sender), layout.x(to), layout.middle(location)];
    return line.some(Number.isNaN) ? undefined : line;
  }

  /**
   * Those in the window with an end on a lane in sight; null if there are too many.
   * @param {Layout} layout
   * @param {Scene} scene
   */
  static messagesInSight(layout, scene) {
    const lanes = new Set(layout.inSight);
    const messages = scene.messages?.filter(
      ({ from, to, sender, location }) =>
        Math.max(from, to) >= layout.from &&
        Math.min(from, to) <= layout.to &&
        (lanes.has(sender) || lanes.has(location)),
    );
    return messages && messages.length <= MarkPainter.MOST_MESSAGES ? messages : null;
  }

  /**
   * A dot marks the receive.
   * @param {Message[]} messages
   * @param {boolean} isChosen
   */
  drawMessages(messages, isChosen = false) {
    const { pen } = this;
    pen.strokeStyle = pen.fillStyle = palette.color("ink");
    pen.globalAlpha = isChosen ? 1 : messages.length > 100 ? 0.25 : 0.55;
    pen.lineWidth = isChosen ? 2.5 : 0.8;
    pen.beginPath();
    for (const message of messages) {
      const line = MarkPainter.lineOf(this.layout, message);
      if (!line) continue;
      pen.moveTo(line[0], line[1]);
      pen.lineTo(line[2], line[3]);
      pen.fillRect(line[2] - 1.5, line[3] - 1.5, 3, 3);
    }
    pen.stroke();
    pen.globalAlpha = 1;
  }

  /** @param {NonNullable<Scene["legs"]>} legs */
  drawPath(legs) {
    const { pen, layout } = this;
    pen.fillStyle = palette.color("ink");
    for (const leg of within(legs, layout.from, layout.to)) {
      const [[from, to], [top, height]] = [layout.edges(leg), layout.band(leg.location)];
      pen.fillRect(from, top + height, to - from, -clamp(height / 8, 2, 3));
    }
  }

  /**
   * @param {{from: number, to: number}} span
   * @param {Band} band
   */
  drawFrame(span, [top, height]) {
    const { pen } = this;
    const [from, to] = this.layout.edges(span);
    for (const [color, width] of /** @type {const} */ ([
      ["card", 4],
      ["ink", 2],
    ])) {
      pen.strokeStyle = palette.color(color);
      pen.lineWidth = width;
      pen.strokeRect(from, top, Math.max(1, to - from), height);
    }
  }

  /**
   * Frames a wait, numbers it, and draws a line to what ended it.
   * @param {Hop} hop
   * @param {number} number
   */
  drawHop(hop, number) {
    const { pen, layout } = this;
    const [x, y] = [layout.x(hop.to), layout.middle(hop.location)];
    const causeY = layout.middle(hop.cause?.location ?? NaN);
    this.drawFrame(hop, layout.band(hop.location));
    pen.fillStyle = palette.color("ink");
    pen.fillRect(x - 1, y, 2, causeY - y);
    pen.fillRect(x - 4, causeY - 4, 8, 8);
    pen.beginPath();
    pen.arc(x, y, 8, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = palette.color("card");
    pen.textAlign = "center";
    pen.fillText(String(number), x, y + 0.5);
    pen.textAlign = "left";
  }

  /**
   * Shades a range of time on all lanes, and names it on the axis.
   * @param {{from: number, to: number}} span
   * @param {string} title
   */
  drawRange(span, title) {
    const { pen, layout } = this;
    if (span.to < layout.from || span.from > layout.to) return;
    const [from, to] = layout.edges(span);
    const { fill, ink } = palette.paint("accent");
    pen.fillStyle = fill;
    pen.globalAlpha = 0.12;
    pen.fillRect(from, 0, to - from, layout.height);
    pen.globalAlpha = 1;
    for (const x of [from, to]) pen.fillRect(x - 0.5, 0, 1, layout.height);
    const width = pen.measureText(title).width + 10;
    const x = clamp((from + to - width) / 2, layout.left, layout.left + layout.width - width);
    pen.fillRect(Math.min(x, from), 2, Math.max(x + width, to) - Math.min(x, from), 16);
    pen.fillStyle = ink;
    pen.fillText(title, x + 5, 10);
  }
}
