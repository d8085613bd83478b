// What the reader is looking at. It is kept in the address, after the #, so that a link, a reload
// and Back work. The parts of the page change the view, and follow it.
"use strict";

/** @typedef {Record<string, string | number | number[] | null | undefined>} Changes Null removes. */

class View {
  constructor() {
    this.values = new URLSearchParams(location.hash.slice(1));
    /** @type {{keys: string[], follow: () => void}[]} */
    this.watchers = [];
    this.timer = 0;
    addEventListener("hashchange", () => {
      clearTimeout(this.timer);
      this.become(new URLSearchParams(location.hash.slice(1)));
    });
  }

  /** @param {string} key */
  text(key) {
    return this.values.get(key);
  }

  /**
   * Whatever in the value is a number.
   * @param {string} key
   */
  numbers(key) {
    return (this.text(key) ?? "").split(",").map(parseFloat).filter(Number.isFinite);
  }

  /**
   * @param {string} key
   * @returns {number | undefined}
   */
  number(key) {
    return this.numbers(key)[0];
  }

  /**
   * Calls `follow` at the start, and whenever one of the keys changes.
   * @param {string[]} keys
   * @param {() => void} follow
   */
  watch(keys, follow) {
    this.watchers.push({ keys, follow });
  }

  start() {
    for (const { follow } of this.watchers) follow();
    this.scroll();
  }

  scroll() {
    document.getElementById(this.text("part") ?? "")?.scrollIntoView();
  }

  /** @param {URLSearchParams} values */
  become(values) {
    const old = this.values;
    this.values = values;
    for (const { keys, follow } of this.watchers)
      if (keys.some((key) => old.get(key) !== values.get(key))) follow();
  }

  /** @param {Changes} changes */
  after(changes) {
    const values = new URLSearchParams(this.values);
    for (const [key, value] of Object.entries(changes)) {
      if (String(value ?? "") === "") values.delete(key);
      else values.set(key, String(value));
    }
    return values;
  }

  /** @param {URLSearchParams} values */
  static address(values) {
    return `#${String(values).replaceAll("%2C", ",")}`;
  }

  save() {
    clearTimeout(this.timer);
    history.replaceState(null, "", View.address(this.values));
  }

  /**
   * Makes a change that Back undoes. A change of "part" scrolls there.
   * @param {Changes} changes
   */
  step(changes) {
    const values = this.after(changes);
    this.save();
    if (String(values) !== String(this.values)) history.pushState(null, "", View.address(values));
    this.become(values);
    if (changes.part) this.scroll();
  }

  /**
   * Makes one of many small changes. Browsers limit how often an address may change.
   * @param {Changes} changes
   */
  adjust(changes) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), 150);
    this.become(this.after(changes));
  }
}

const view = new View();
