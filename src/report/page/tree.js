// One searchable tree with values, for the mouse and the keyboard.
"use strict";

/** @typedef {{name: string, parent: number | null, hint?: string}} Item It follows its parent. */

/**
 * @typedef {object} Value
 * @property {number} inclusive
 * @property {number} exclusive
 * @property {number} share
 * @property {string} unit
 * @property {boolean} [isUnknown] Its 0 is no measurement.
 */

class Tree {
  /**
   * @param {string} id
   * @param {string} title
   * @param {Item[]} items
   * @param {(index: number) => void} choose Asks for an item to be selected.
   * @param {"inclusive" | null} order Siblings keep their given order without one.
   */
  constructor(id, title, items, choose, order) {
    this.id = id;
    this.items = items;
    this.choose = choose;
    /** @type {"name" | "inclusive" | "exclusive" | null} */
    this.order = order;
    /** @type {Value[]} */
    this.values = [];
    /** @type {number[]} The items that have a row, from the top. */
    this.shown = [];
    /** @type {Set<number>} */
    this.opened = new Set();
    /** @type {Set<number>} During a search, the items that show all their children. */
    this.openedMatches = new Set();
    this.selected = 0;

    this.search = document.createElement("input");
    Object.assign(this.search, {
      type: "search",
      placeholder: "Search",
      ariaLabel: `Search ${title}`,
    });
    this.search.addEventListener("input", () => {
      this.openedMatches.clear();
      this.render();
    });
    this.list = Object.assign(make("div"), { role: "tree", tabIndex: 0, ariaLabel: title });
    this.heads = /** @type {const} */ (["name", "inclusive", "exclusive"]).map((column) =>
      button(
        "link",
        () => {
          this.order = this.order === column ? null : column;
          this.render();
        },
        column,
      ),
    );
    fill(
      byId(id),
      make("div.toolbar", make("h3", title), this.search),
      make("div.row.head", ...this.heads, make("span", "share")),
      this.list,
    );
    onKeys(this.list, {
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
      ArrowRight: () => (this.open.has(this.selected) ? this.step(1) : this.toggle(this.selected)),
      ArrowLeft: () => this.back(),
      Enter: () => this.toggle(this.selected),
    });
  }

  get words() {
    return this.search.value.trim().toLowerCase();
  }

  get open() {
    return this.words ? this.openedMatches : this.opened;
  }

  /** @param {number} rows */
  step(rows) {
    const row = clamp(this.shown.indexOf(this.selected) + rows, 0, this.shown.length - 1);
    if (this.shown.length) this.choose(this.shown[row]);
  }

  back() {
    if (this.open.has(this.selected)) this.toggle(this.selected);
    else this.choose(this.items[this.selected].parent ?? this.selected);
  }

  /** @param {number} index */
  toggle(index) {
    if (!this.open.delete(index)) this.open.add(index);
    this.render();
  }

  /** @param {number} index */
  reveal(index) {
    for (let at = this.items[index].parent; at !== null; at = this.items[at].parent)
      this.opened.add(at);
  }

  /** @param {number} index */
  scrollTo(index) {
    const row = document.getElementById(`${this.id}-${index}`)?.getBoundingClientRect();
    const frame = this.list.getBoundingClientRect();
    if (row && (row.top < frame.top || row.bottom > frame.bottom))
      this.list.scrollTop += row.top - frame.top - frame.height / 2;
  }

  /**
   * For each item, whether it or one below it is selected, or passes a test.
   * @param {(item: Item, index: number) => boolean} passes
   */
  leadingTo(passes) {
    const found = this.items.map((item, index) => index === this.selected || passes(item, index));
    for (let i = found.length - 1; i >= 0; i--) found[this.items[i].parent ?? i] ||= found[i];
    return found;
  }

  /** @type {(a: number, b: number) => number} */
  compare = (a, b) => {
    const { order, items, values } = this;
    if (order === "name")
      return items[a].name.localeCompare(items[b].name, "en", { numeric: true });
    return order ? values[b][order] - values[a][order] : 0;
  };

  render() {
    const { words } = this;
    const isMatch = (/** @type {Item} */ { name, hint }) =>
      `${name} ${hint ?? ""}`.toLowerCase().includes(words);
    const matches = words ? this.leadingTo(isMatch) : [];
    const showsZeros = inputOf("zeros").checked;
    const kept = this.leadingTo(
      (_, i) =>
        showsZeros || matches[i] || this.values[i].inclusive !== 0 || !!this.values[i].isUnknown,
    );
    /** @type {Map<number | null, number[]>} */
    const children = new Map([[null, []]]);
    this.items.forEach(({ parent }, index) => {
      if (!kept[index]) return;
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)?.push(index);
    });
    /** @type {(parent: number | null, depth: number) => {index: number, depth: number}[]} */
    const below = (parent, depth) =>
      (children.get(parent) ?? [])
        .filter((index) => matches[index] || (parent === null ? !words : this.open.has(parent)))
        .sort(this.compare)
        .map((index) => ({ index, depth }));
    const rows = [];
    const pending = below(null, 0).reverse();
    this.shown = [];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const visible = below(next.index, next.depth + 1);
      this.shown.push(next.index);
      rows.push(this.row(next.index, next.depth, children.get(next.index) && visible.length > 0));
      pending.push(...visible.reverse());
    }
    fill(
      this.list,
      words && !this.items.some(isMatch) && make("p.faint", "Nothing found."),
      ...rows,
    );
    this.list.setAttribute("aria-activedescendant", `${this.id}-${this.selected}`);
    for (const head of this.heads) head.ariaPressed = String(head.textContent === this.order);
  }

  /**
   * @param {number} index
   * @param {number} depth
   * @param {boolean | undefined} isOpen Undefined for a leaf.
   */
  row(index, depth, isOpen) {
    const { name, hint } = this.items[index];
    const { inclusive, exclusive, share, unit, isUnknown } = this.values[index];
    const twist = make("span.twist");
    // Where room is short, the hint gives way first, and then the middle of the name.
    const text = shorten(name.length > 30 ? (spellings(name)[1] ?? name) : name, 80);
    const end = text.length > 20 ? text.length - 6 : text.length;
    const label = make(
      "span.label",
      twist,
      make("i"),
      make("span.name", text.slice(0, end)),
      make("span", text.slice(end)),
      hint && make("span.hint.faint.small", ` ${hint}`),
    );
    label.style.paddingLeft = `min(${depth * 9}px, 30%)`;
    const row = make(
      inclusive ? "div.row" : "div.row.faint",
      label,
      make("span", isUnknown ? "unknown" : amount(inclusive, unit)),
      make("span.faint", exclusive ? amount(exclusive, unit) : "–"),
      make("span", !isUnknown && percent(share)),
    );
    Object.assign(row, {
      id: `${this.id}-${index}`,
      role: "treeitem",
      title: `${name} ${hint ?? ""}\n${Number(inclusive.toPrecision(12))} ${unit}`,
      ariaLevel: String(depth + 1),
      ariaSelected: String(index === this.selected),
      ariaExpanded: isOpen === undefined ? null : String(isOpen),
    });
    row.style.setProperty("--share", `${100 * Math.sqrt(clamp(share || 0, 0, 1))}%`);
    row.addEventListener("click", (event) => {
      if (event.target === twist || event.detail === 2) this.toggle(index);
      else this.choose(index);
    });
    return row;
  }
}
