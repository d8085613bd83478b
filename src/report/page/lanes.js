// Draws a window of a scene: a lane for each row, and over them waits, messages, the critical path
// and a chain of causes.
"use strict";

const ACTIVITIES = [
  { color: "idle", title: "Nothing" },
  { color: "compute", title: "Computation" },
  { color: "mpi", title: "MPI" },
  { color: "threads", title: "Threading" },
  { color: "io", title: "File I/O" },
  { color: "device", title: "Accelerator" },
];

class Lanes {
  static AXIS = 22;
  static WHOLE = 2 ** 32 - 1;
  static MOST_MESSAGES = 600;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.segments = scene.rows.map((row) => new Uint32Array(unpack(row.segments)));
    this.waits = new Uint32Array(unpack(scene.waits));
    this.messages = new Uint32Array(unpack(scene.messages));
    this.legs = new Uint32Array(unpack(scene.legs));
    this.rowHeight = clamp(Math.floor(480 / scene.rows.length), 4, 36);
    this.left = 14 + 6.2 * Math.max(...scene.rows.map(({ label }) => label.length));
    this.width = 1;
    this.from = scene.from;
    this.to = scene.to;
  }

  /** @param {number} time */
  x(time) {
    return this.left + ((time - this.from) / (this.to - this.from)) * this.width;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - this.left) / this.width) * (this.to - this.from);
  }

  /** @param {number} packed */
  time(packed) {
    return this.scene.from + (packed / Lanes.WHOLE) * (this.scene.to - this.scene.from);
  }

  /** @param {number} row */
  middle(row) {
    return Lanes.AXIS + (row + 0.5) * this.rowHeight;
  }

  /** @param {number} location */
  rowOf(location) {
    return this.scene.rows.findIndex(({ first, last }) => first <= location && location <= last);
  }

  /**
   * The segment of a row at a time, unless no region is open then.
   * @param {number} row
   * @param {number} time
   */
  segmentAt(row, time) {
    const words = this.segments[row];
    let [low, high] = [0, words.length / 2];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.time(words[2 * middle]) <= time) low = middle + 1;
      else high = middle;
    }
    const content = words[2 * low - 1];
    if (!low || content >>> 16 >= data.nodes.length) return null;
    return {
      from: this.time(words[2 * low - 2]),
      to: this.time(words[2 * low] ?? Lanes.WHOLE),
      node: content >>> 16,
      busy: ((content >> 8) & 255) / 255,
      waiting: (content & 255) / 255,
    };
  }

  /**
   * @param {number} row
   * @param {number} time
   */
  waitAt(row, time) {
    const { waits } = this;
    for (let i = 0; i < waits.length; i += 4) {
      const [from, to] = [this.time(waits[i + 1]), this.time(waits[i + 2])];
      if (waits[i] === row && from <= time && time <= to)
        return { from, to, metric: data.metrics[waits[i + 3]] };
    }
    return null;
  }

  /**
   * @param {HTMLElement} canvas
   * @param {Hop[]} chain
   * @returns {boolean} Whether messages were left out, as they would hide all else.
   */
  draw(canvas, chain) {
    const height = Lanes.AXIS + this.scene.rows.length * this.rowHeight + 2;
    const pen = prepare(canvas, height);
    this.width = Math.max(1, canvas.clientWidth - this.left);
    this.drawAxes(pen, height);
    pen.beginPath();
    pen.rect(this.left, Lanes.AXIS, this.width, height);
    pen.clip();
    const colors = ACTIVITIES.map(({ color }) => themeColor(color));
    this.scene.rows.forEach((_, row) => this.drawRow(pen, row, colors));
    if (isChecked("show-waits")) this.drawWaits(pen);
    pen.strokeStyle = pen.fillStyle = themeColor("ink");
    const isCrowded = isChecked("show-messages") && !this.drawMessages(pen);
    if (isChecked("show-path")) this.drawPath(pen);
    chain.forEach((hop, index) => this.drawHop(pen, hop, index + 1));
    return isCrowded;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} height
   */
  drawAxes(pen, height) {
    const step = roundStep(((this.to - this.from) * 110) / this.width);
    const [scale, unit] = this.to >= 1 ? [1, "s"] : this.to >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
    const digits = clamp(Math.ceil(-Math.log10(step * scale) - 1e-9), 0, 12);
    const [line, faint] = [themeColor("line"), themeColor("faint")];
    for (let tick = Math.ceil(this.from / step); tick * step <= this.to; tick++) {
      pen.fillStyle = line;
      pen.fillRect(Math.round(this.x(tick * step)), 4, 1, height);
      pen.fillStyle = faint;
      pen.fillText(`${(tick * step * scale).toFixed(digits)} ${unit}`, this.x(tick * step) + 5, 10);
    }
    pen.fillStyle = faint;
    this.scene.rows.forEach(({ label }, row) => {
      if (row % Math.ceil(15 / this.rowHeight) === 0) pen.fillText(label, 0, this.middle(row));
    });
  }

  /**
   * The top and the height of what a row shows.
   * @param {number} row
   */
  band(row) {
    const height = this.rowHeight - Math.floor(this.rowHeight / 7);
    return [this.middle(row) - height / 2, height];
  }

  /**
   * Segments narrower than a pixel are sampled.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} row
   * @param {string[]} colors
   */
  drawRow(pen, row, colors) {
    const [top, height] = this.band(row);
    const end = this.left + this.width;
    const [wait, ink, card] = ["wait", "ink", "card"].map(themeColor);
    const showsWaits = isChecked("show-waits");
    const isThin = height < 8; // Waiting then tints a bin, and else fills a part of its height.
    for (let x = Math.floor(this.left), width; x < end; x += width) {
      const segment = this.segmentAt(row, this.timeAt(x + 0.5));
      width = segment ? Math.max(1, Math.round(Math.min(end, this.x(segment.to))) - x) : 1;
      if (!segment) continue;
      const { activity, name } = data.nodes[segment.node];
      const shade = activity === 1 ? 1 - 0.17 * (segment.node % 3) : 1; // It tells neighbours apart.
      pen.globalAlpha = shade * (0.25 + 0.75 * segment.busy);
      pen.fillStyle = colors[activity];
      pen.fillRect(x, top, width, height);
      pen.globalAlpha = isThin ? segment.waiting : 1;
      pen.fillStyle = wait;
      if (showsWaits)
        pen.fillRect(x, top + height, width, -height * (isThin ? 1 : segment.waiting));
      pen.globalAlpha = 1;
      if (height < 14 || width < 40 || pen.measureText(name).width > width - 8) continue;
      pen.fillStyle = activity === 1 ? ink : card;
      pen.fillText(name, x + 4, top + Math.min(9, height / 2));
    }
  }

  /**
   * Waits fill the lower half of their lane, and leave the name of the call in sight.
   * @param {CanvasRenderingContext2D} pen
   */
  drawWaits(pen) {
    const { waits } = this;
    pen.fillStyle = themeColor("wait");
    for (let i = 0; i < waits.length; i += 4) {
      const from = Math.max(this.left, this.x(this.time(waits[i + 1])));
      const to = Math.min(this.left + this.width, this.x(this.time(waits[i + 2])));
      const [top, height] = this.band(waits[i]);
      const kept = height >= 24 && to - from >= 40 ? 17 : 0;
      if (from < to) pen.fillRect(from, top + kept, to - from, height - kept);
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawMessages(pen) {
    const { messages } = this;
    let drawn = 0;
    pen.beginPath();
    for (let i = 0; i < messages.length; i += 4) {
      const [sent, received] = [this.time(messages[i + 1]), this.time(messages[i + 3])];
      if (Math.max(sent, received) < this.from || Math.min(sent, received) > this.to) continue;
      if (++drawn > Lanes.MOST_MESSAGES) return false;
      pen.moveTo(this.x(sent), this.middle(messages[i]));
      pen.lineTo(this.x(received), this.middle(messages[i + 2]));
    }
    pen.globalAlpha = drawn > 100 ? 0.25 : 0.5;
    pen.lineWidth = 0.8;
    pen.stroke();
    pen.globalAlpha = 1;
    return true;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawPath(pen) {
    const { legs } = this;
    for (let i = 0; i < legs.length; i += 3) {
      const from = Math.max(this.left, this.x(this.time(legs[i + 1])));
      const to = Math.min(this.left + this.width, this.x(this.time(legs[i + 2])));
      const [top, height] = this.band(legs[i]);
      if (from < to) pen.fillRect(from, top + height, to - from, -clamp(height / 5, 2, 4));
    }
  }

  /**
   * Frames a wait, numbers it, and draws a line to what ended it.
   * @param {CanvasRenderingContext2D} pen
   * @param {Hop} hop
   * @param {number} number
   */
  drawHop(pen, hop, number) {
    const row = this.rowOf(hop.location);
    const causeRow = hop.cause ? this.rowOf(hop.cause.location) : -1;
    const [from, to] = [this.x(hop.from), this.x(hop.to)];
    const [top, height] = this.band(row);
    if (row < 0) return;
    pen.lineWidth = 2;
    pen.strokeStyle = pen.fillStyle = themeColor("ink");
    pen.strokeRect(from, top, to - from, height);
    if (causeRow >= 0) {
      pen.fillRect(to - 1, this.middle(row), 2, this.middle(causeRow) - this.middle(row));
      pen.fillRect(to - 4, this.middle(causeRow) - 4, 8, 8);
    }
    pen.beginPath();
    pen.arc(to, this.middle(row), 9, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = themeColor("card");
    pen.textAlign = "center";
    pen.fillText(String(number), to, this.middle(row) + 0.5);
  }
}
