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
    const busiest = this.bytes.reduce((most, value, i) => (value > this.bytes[most] ? i : most), 0);
    this.sender = Math.floor(busiest / matrix.side);
    this.receiver = busiest % matrix.side;
    byId("matrix").addEventListener("change", () => this.draw());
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

  get cellSize() {
    return (Math.min(this.canvas.clientWidth, 430) - MatrixChart.MARGIN - 2) / this.matrix.side;
  }

  /**
   * @param {number} sender
   * @param {number} receiver
   */
  choose(sender, receiver) {
    this.sender = clamp(sender, 0, this.matrix.side - 1);
    this.receiver = clamp(receiver, 0, this.matrix.side - 1);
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
    const pen = prepare(this.canvas, at(side) + 2);
    const values = isChecked("by-bytes") ? this.bytes : this.messages;
    const most = values.reduce((a, b) => Math.max(a, b));
    const inner = size > 8 ? size - 1 : size;
    pen.fillStyle = themeColor("hover");
    pen.fillRect(at(0), at(0), side * size, side * size);
    pen.fillStyle = themeColor("mpi");
    values.forEach((value, i) => {
      pen.globalAlpha = value && 0.15 + 0.85 * Math.sqrt(value / most);
      if (value) pen.fillRect(at(i % side), at(Math.floor(i / side)), inner, inner);
    });
    pen.globalAlpha = 1;
    pen.strokeStyle = themeColor("ink");
    pen.strokeRect(at(this.receiver), at(this.sender), inner, inner);
    pen.fillStyle = themeColor("faint");
    pen.fillText("receiver →", at(0), 12);
    pen.fillText("sender", 0, at(0) - 10);
    pen.textAlign = "right";
    pen.fillText(
      `strongest colour: ${values === this.bytes ? bytes(most) : count(most)}`,
      at(side),
      12,
    );
    pen.textAlign = "center";
    for (let group = 0; group < side; group += Math.ceil(side / 8)) {
      pen.fillText(String(group * group_size), at(group + 0.5), at(0) - 10);
      pen.fillText(String(group * group_size), at(0) / 2, at(group + 0.5));
    }
    const cell = this.sender * side + this.receiver;
    byId("cell").textContent =
      `From ${this.label(this.sender)} to ${this.label(this.receiver)}: ` +
      `${bytes(this.bytes[cell])} in ${plural(this.messages[cell], "message")}`;
  }
}

class IterationChart {
  static LEFT = 60;
  static HEIGHT = 330;

  /**
   * @param {Iterations} iterations
   * @param {(step: Step) => void} visit
   */
  constructor({ node, count, steps }, visit) {
    this.steps = steps;
    this.canvas = byId("bars");
    this.slowest = this.chosen = steps.reduce(
      (most, step, i) => (step.duration > steps[most].duration ? i : most),
      0,
    );
    fill(
      byId("loop"),
      `${plural(count, "iteration")} of `,
      place(node),
      make(
        "span.legend",
        key("compute", "Mean duration"),
        key("wait", "Mean waiting per location"),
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
    const [line, faint, compute, accent, wait] = ["line", "faint", "compute", "accent", "wait"].map(
      themeColor,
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
      pen.fillStyle = i === this.chosen ? accent : compute;
      pen.fillRect(x, HEIGHT, width, -duration * scale);
      pen.fillStyle = wait;
      pen.fillRect(x, HEIGHT, width, -Math.min(duration, waiting / data.trace.locations) * scale);
      pen.fillStyle = faint;
      if (excess > 0) pen.fillText("▾", x + width / 2, HEIGHT - duration * scale - 8);
      if (i % Math.ceil(50 / pitch) === 0) pen.fillText(String(number), x + width / 2, HEIGHT + 12);
    });
    const { number, duration, waiting, excess } = this.steps[this.chosen];
    byId("bar").textContent =
      `Iteration ${number} takes ${seconds(duration)}` +
      (excess > 0 ? `, ${seconds(excess)} more than usual` : "") +
      `, and all locations wait ${seconds(waiting)}. Click or press Enter to see it.`;
  }
}
