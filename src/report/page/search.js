// Steps through the visits of the region that the view's "find" names, in its "order".
"use strict";

class SearchBar {
  /**
   * @param {Timeline} timeline
   * @param {DetailsPanel} details
   */
  constructor(timeline, details) {
    this.timeline = timeline;
    this.details = details;
    this.input = inputOf("find");
    this.order = inputOf("find-order");
    this.status = byId("found");
    this.asker = new Asker(this.status, (message) => fill(this.status, message));
    /** @type {string | null} The last match, from which the search goes on while it is selected. */
    this.last = null;
    const names = new Set(data.nodes.slice(1).map(({ name }) => name));
    fill(byId("regions"), ...[...names].map((name) => new Option(name)));
    this.input.addEventListener("input", () => view.adjust({ find: this.input.value }));
    this.order.addEventListener("change", () => view.adjust({ order: this.order.value }));
    this.input.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && this.step(event.shiftKey),
    );
    byId("find-next").addEventListener("click", () => this.step(false));
    byId("find-previous").addEventListener("click", () => this.step(true));
    view.watch(["find", "order"], () => {
      const text = view.text("find") ?? "";
      if (this.input.value !== text) this.input.value = text;
      this.order.value = view.text("order") === "longest" ? "longest" : "";
      this.last = null;
      fill(this.status);
    });
  }

  /** @param {boolean} isBackward */
  step(isBackward) {
    const [region, object] = [this.input.value, view.text("object")];
    if (!region) return this.input.focus();
    const { layout, source, marks } = this.timeline;
    const isByLength = this.order.value === "longest";
    const isMatch = object === this.last || (!isByLength && marks.chosen?.title === region);
    const beyond = isMatch && object?.startsWith("visit") ? object : null;
    const search = { region, isByLength, isBackward, beyond, from: layout.from, to: layout.to };
    this.asker.run(
      (signal) => source.search(search, signal),
      ({ known, visit }) => {
        fill(
          this.status,
          !visit && (known ? "There is no further visit." : "No region has that name."),
        );
        if (visit) this.details.visit((this.last = visit));
      },
    );
  }
}
