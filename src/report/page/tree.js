// One searchable tree with values, for the mouse and the keyboard.
"use strict";

/** @typedef {{name: string, parent: number | null, hint?: string}} Item It follows its parent. */

/**
 * @typedef {object} Value
 * @property {number} inclusive
 * @property {number} exclusive
 * @property {number} share
 * @property {string} unit
 */

class Tree {
  /**
   * @param {string} id
   * @param {string} title
   * @param {Item[]} items
   * @param {() => void} onSelect
   */
  constructor(id, title, items, onSelect) {
    this.id = id;
    this.items = items;
    this.onSelect = onSelect;
    /** @type {Value[]} */
    this.values = [];
    /** @type {number[]} The items that have a row, from the top. */
    this.shown = [];
    /** @type {Set<number>} */
    this.open = new Set();
    this.selected = 0;

    this.search = document.createElement("input");
    Object.assign(this.search, {
      type: "search",
      placeholder: "Search",
      ariaLabel: `Search ${title}`,
    });
    this.search.addEventListener("input", () => this.render());
    this.list = Object.assign(make("div"), { role: "tree", tabIndex: 0, ariaLabel: title });
    const heads = ["", "inclusive", "exclusive", "share"].map((head) => make("span", head));
    fill(
      byId(id),
      make("div.toolbar", make("h3", title), this.search),
      make("div.row.head", ...heads),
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

  /** @param {number} rows */
  step(rows) {
    const row = clamp(this.shown.indexOf(this.selected) + rows, 0, this.shown.length - 1);
    if (this.shown.length) this.select(this.shown[row]);
  }

  back() {
    if (this.open.has(this.selected)) this.toggle(this.selected);
    else this.select(this.items[this.selected].parent ?? this.selected);
  }

  /** @param {number} index */
  toggle(index) {
    if (!this.open.delete(index)) this.open.add(index);
    this.render();
  }

  /** @param {number} index */
  reveal(index) {
    for (let at = this.items[index].parent; at !== null; at = this.items[at].parent)
      this.open.add(at);
  }

  /** @param {number} index */
  select(index) {
    this.selected = index;
    this.reveal(index);
    this.onSelect();
    const row = document.getElementById(`${this.id}-${index}`)?.getBoundingClientRect();
    const view = this.list.getBoundingClientRect();
    if (row)
      this.list.scrollTop +=
        Math.min(0, row.top - view.top) + Math.max(0, row.bottom - view.bottom);
  }

  /** For each item, whether it or one below it matches the search; null without a search. */
  matches() {
    const words = this.search.value.trim().toLowerCase();
    if (!words) return null;
    const found = this.items.map(({ name, hint }) =>
      `${name} ${hint ?? ""}`.toLowerCase().includes(words),
    );
    for (let i = found.length - 1; i >= 0; i--) found[this.items[i].parent ?? i] ||= found[i];
    return found;
  }

  render() {
    const matches = this.matches();
    /** @type {Map<number | null, number[]>} */
    const children = new Map();
    this.items.forEach(({ parent }, index) => {
      if (matches && !matches[index]) return;
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)?.push(index);
    });
    const rows = [];
    const pending = (children.get(null) ?? []).map((index) => ({ index, depth: 0 })).reverse();
    this.shown = [];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const below = children.get(next.index);
      const isOpen = below && (matches !== null || this.open.has(next.index));
      this.shown.push(next.index);
      rows.push(this.row(next.index, next.depth, isOpen));
      for (const index of isOpen ? below.toReversed() : [])
        pending.push({ index, depth: next.depth + 1 });
    }
    fill(this.list, ...rows, !rows.length && make("p.faint", "Nothing found."));
    this.list.setAttribute("aria-activedescendant", `${this.id}-${this.selected}`);
  }

  /**
   * @param {number} index
   * @param {number} depth
   * @param {boolean | undefined} isOpen Undefined for a leaf.
   */
  row(index, depth, isOpen) {
    const { name, hint } = this.items[index];
    const { inclusive, exclusive, share, unit } = this.values[index];
    const twist = make("span.twist");
    const label = make(
      "span",
      twist,
      make("i"),
      name,
      hint && make("span.faint.small", ` ${hint}`),
    );
    label.style.paddingLeft = `${Math.min(depth, 16) * 9}px`;
    const row = make(
      inclusive ? "div.row" : "div.row.faint",
      label,
      make("span", amount(inclusive, unit)),
      make("span.faint", exclusive ? amount(exclusive, unit) : "–"),
      make("span", percent(share)),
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
      else this.select(index);
    });
    return row;
  }
}
