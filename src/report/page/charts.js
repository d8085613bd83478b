// The communication matrix, and the chart of iterations.
"use strict";

class MatrixChart {
  static MARGIN = 48;

  /** @param {Matrix} matrix */
  constructor(matrix) {
    this.matrix = matrix;
    this.canvas = byId("cells");
    this.messages = new Float64Array(unpack(matrix.messages));
    this.bytes = new Float64Array(unpack(matrix.bytes));
    /** @type {number | undefined} The cell under the pointer or the keys. */
    this.pointed = undefined;
    byId("matrix").addEventListener("change", () =>
      view.adjust({ matrix: inputOf("by-bytes").checked ? null : "messages" }),
    );
    view.watch(["matrix"], () => {
      inputOf(view.text("matrix") ? "by-messages" : "by-bytes").checked = true;
      this.draw();
    });
    this.canvas.addEventListener("pointerleave", () => {
      this.pointed = undefined;
      this.draw();
    });
    const { unmatched, unaddressed } = matrix;
    fill(
      byId("unmatched"),
      unmatched > 0 &&
        `${plural(unmatched, "send")} ${unmatched === 1 ? "meets" : "meet"} no receive in the trace. `,
      unmatched > unaddressed && "Such a send counts for the rank that it names. ",
      unaddressed > 0 && `Left out: ${count(unaddressed)} whose receiver is unknown.`,
    );
    this.canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      const [row, column] = [offsetY, offsetX].map((at) =>
        Math.floor((at - MatrixChart.MARGIN) / this.cellSize),
      );
      this.choose(row, column);
    });
    onKeys(this.canvas, {
      ArrowUp: () => this.choose(this.sender - 1, this.receiver),
      ArrowDown: () => this.choose(this.sender + 1, this.receiver),
      ArrowLeft: () => this.choose(this.sender, this.receiver - 1),
      ArrowRight: () => this.choose(this.sender, this.receiver + 1),
    });
  }

  get values() {
    return inputOf("by-bytes").checked ? this.bytes : this.messages;
  }

  get cell() {
    return this.pointed ?? topOf(this.values);
  }

  get sender() {
    return Math.floor(this.cell / this.matrix.side);
  }

  get receiver() {
    return this.cell % this.matrix.side;
  }

  get cellSize() {
    return (Math.min(this.canvas.clientWidth, 430) - MatrixChart.MARGIN - 4) / this.matrix.side;
  }

  /**
   * @param {number} sender
   * @param {number} receiver
   */
  choose(sender, receiver) {
    const { side } = this.matrix;
    this.pointed = clamp(sender, 0, side - 1) * side + clamp(receiver, 0, side - 1);
    this.draw();
  }

  /** @param {number} group */
  label(group) {
    const first = group * this.matrix.group_size;
    const last = Math.min(first + this.matrix.group_size, data.trace.processes) - 1;
    return first === last ? `rank ${first}` : `ranks ${first}-${last}`;
  }

  draw() {
    const { side, group_size } = this.matrix;
    const size = this.cellSize;
    const at = (/** @type {number} */ index) => MatrixChart.MARGIN + index * size;
    const pen = prepare(this.canvas, at(side) + 4);
    const { values, cell } = this;
    const busiest = topOf(values);
    const most = values[busiest];
    const inner = size > 8 ? size - 1 : size;
    pen.fillStyle = palette.color("hover");
    pen.fillRect(at(0), at(0), side * size, side * size);
    pen.fillStyle = palette.color("communication");
    values.forEach((value, i) => {
      pen.globalAlpha = value && 0.15 + 0.85 * Math.sqrt(value / most);
      if (value) pen.fillRect(at(i % side), at(Math.floor(i / side)), inner, inner);
    });
    pen.globalAlpha = 1;
    pen.strokeStyle = palette.color("ink");
    pen.strokeRect(at(this.receiver), at(this.sender), inner, inner);
    pen.strokeStyle = palette.color("waiting");
    pen.lineWidth = 2.5;
    if (most)
      pen.strokeRect(
        at(busiest % side) - 2,
        at(Math.floor(busiest / side)) - 2,
        inner + 4,
        inner + 4,
      );
    pen.fillStyle = palette.color("faint");
    pen.fillText("receiver →", at(0), 12);
    pen.fillText("sender", 0, at(0) - 10);
    pen.textAlign = "right";
    pen.fillText(
      `busiest pair, framed: ${values === this.bytes ? bytes(most) : count(most)}`,
      at(side),
      12,
    );
    pen.textAlign = "center";
    for (let group = 0; group < side; group += Math.ceil(side / 8)) {
      pen.fillText(String(group * group_size), at(group + 0.5), at(0) - 10);
      pen.fillText(String(group * group_size), at(0) / 2, at(group + 0.5));
    }
    byId("cell").textContent =
      `From ${this.label(this.sender)} to ${this.label(this.receiver)}: ` +
      `${bytes(this.bytes[cell])} in ${plural(this.messages[cell], "message")}` +
      (cell === busiest && most ? ". No pair is busier." : "");
  }
}

class IterationChart {
  static LEFT = 60;
  static HEIGHT = 330;

  /**
   * @param {Iterations} iterations
   * @param {Timeline | undefined} timeline
   */
  constructor({ node, count, locations, steps }, timeline) {
    const visit = (/** @type {Step} */ step) =>
      view.step({
        ...timeline?.around(step),
        iteration: step.number,
        finding: null,
        run: null,
        only: null,
        part: "timeline",
      });
    view.watch(["iteration"], () => {
      const index = steps.findIndex(({ number }) => number === view.number("iteration"));
      this.choose(index < 0 ? this.slowest : index);
    });
    this.steps = steps;
    this.locations = locations;
    this.canvas = byId("bars");
    this.slowest = this.chosen = steps.reduce(
      (most, step, i) => (step.duration > steps[most].duration ? i : most),
      0,
    );
    fill(
      byId("loop"),
      `${plural(count, "iteration")} of `,
      showNode(node),
      make(
        "span.legend",
        key("work", "Mean duration"),
        key("waiting", "Mean waiting per location"),
        make("span", "▾ Outlier"),
      ),
    );
    this.canvas.addEventListener("pointermove", ({ offsetX }) => {
      this.choose(Math.floor((offsetX - IterationChart.LEFT) / this.pitch));
    });
    this.canvas.addEventListener("click", () => visit(steps[this.chosen]));
    onKeys(this.canvas, {
      ArrowLeft: () => this.choose(this.chosen - 1),
      ArrowRight: () => this.choose(this.chosen + 1),
      Enter: () => visit(steps[this.chosen]),
    });
  }

  get pitch() {
    return Math.min(60, (this.canvas.clientWidth - IterationChart.LEFT) / this.steps.length);
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = clamp(index, 0, this.steps.length - 1);
    this.draw();
  }

  draw() {
    const { LEFT, HEIGHT } = IterationChart;
    const pen = prepare(this.canvas, HEIGHT + 22);
    const most = this.steps[this.slowest].duration || 1;
    const scale = (HEIGHT - 20) / most;
    const [line, faint, work, accent, wait] = ["line", "faint", "work", "accent", "waiting"].map(
      (name) => palette.color(name),
    );
    for (let value = 0; value <= most; value += roundStep(most / 6)) {
      pen.fillStyle = line;
      pen.fillRect(LEFT, Math.round(HEIGHT - value * scale), this.canvas.clientWidth, 1);
      pen.fillStyle = faint;
      pen.fillText(seconds(value), 0, HEIGHT - value * scale);
    }
    const { pitch } = this;
    const width = pitch > 4 ? pitch * 0.8 : pitch;
    pen.textAlign = "center";
    this.steps.forEach(({ number, duration, waiting, excess }, i) => {
      const x = LEFT + i * pitch;
      pen.fillStyle = i === this.chosen ? accent : work;
      pen.fillRect(x, HEIGHT, width, -duration * scale);
      pen.fillStyle = wait;
      pen.fillRect(x, HEIGHT, width, -Math.min(duration, waiting / this.locations) * scale);
      pen.fillStyle = accent;
      if (number === view.number("iteration")) pen.fillRect(x - 2, HEIGHT + 1, width + 4, 4);
      pen.fillStyle = faint;
      if (excess > 0) pen.fillText("▾", x + width / 2, HEIGHT - duration * scale - 8);
      if (i % Math.ceil(50 / pitch) === 0) pen.fillText(String(number), x + width / 2, HEIGHT + 12);
    });
    const { number, duration, waiting, excess } = this.steps[this.chosen];
    byId("bar").textContent =
      `Iteration ${number} takes ${seconds(duration)}` +
      (excess > 0 ? `, ${seconds(excess)} more than usual` : "") +
      `, and a location waits ${seconds(waiting / this.locations)} on average. Click or press Enter to see it.`;
  }
}
