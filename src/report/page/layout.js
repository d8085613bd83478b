// Where things are on the timeline's canvas: time runs across, and lanes go down. Only open lanes
// differ in height, so any number of lanes costs the same.
"use strict";

class Layout {
  static AXIS = 22;
  static ROW = 16;
  static TRACK = 40;

  constructor() {
    /** @type {ArrayLike<number>} */
    this.locations = [];
    /** @type {Map<number, number>} By location. */
    this.indices = new Map();
    /** @type {Map<number, {rows: number, tracks: number}>} What open lanes add, by location. */
    this.open = new Map();
    this.laneHeight = 1;
    this.scroll = 0;
    this.height = 0;
    this.left = 80;
    this.width = 1;
    this.from = 0;
    this.to = 1;
  }

  /** @param {ArrayLike<number>} locations */
  setLanes(locations) {
    if (locations === this.locations) return;
    this.locations = locations;
    this.indices = new Map(Array.from(locations, (location, index) => [location, index]));
    this.laneHeight = clamp(Math.floor(Layout.room / locations.length), 14, 34);
  }

  /** The height that the lanes may take. */
  static get room() {
    return Math.max(240, innerHeight - 370);
  }

  /**
   * An open lane only grows, so that the others stay in place as the window moves.
   * @param {number[]} locations The open ones.
   * @param {Scene | undefined} scene
   */
  setOpen(locations, scene) {
    const entries = locations.map((location) => {
      const [lane, old] = [scene?.lanes.get(location), this.open.get(location)];
      const depth = lane ? lane.rows.length + Number(lane.bins.length > 0) : 0;
      const rows = Math.max(depth, old?.rows ?? 0);
      const tracks = Math.max(lane?.tracks.length ?? 0, old?.tracks ?? 0);
      return /** @type {const} */ ([location, { rows, tracks }]);
    });
    this.open = new Map(entries);
  }

  /**
   * The height of the lanes before one.
   * @param {number} index
   */
  offset(index) {
    let offset = index * this.laneHeight;
    for (const [location, { rows, tracks }] of this.open)
      if ((this.indices.get(location) ?? Infinity) < index)
        offset += rows * Layout.ROW + tracks * Layout.TRACK + 4;
    return offset;
  }

  get total() {
    return this.offset(this.locations.length);
  }

  /** @param {number} offset */
  indexAt(offset) {
    const isAbove = (/** @type {number} */ location) =>
      this.offset((this.indices.get(location) ?? 0) + 1) <= offset;
    return Math.min(countWhile(this.locations, isAbove), this.locations.length - 1);
  }

  /** The locations of the lanes in sight. */
  get inSight() {
    const first = this.indexAt(this.scroll);
    const last = this.indexAt(this.scroll + this.height - Layout.AXIS - 1);
    return Array.from({ length: last - first + 1 }, (_, i) => this.locations[first + i]);
  }

  /**
   * NaN for a location without a lane.
   * @param {number} location
   */
  top(location) {
    return Layout.AXIS + this.offset(this.indices.get(location) ?? NaN) - this.scroll;
  }

  /** @param {number} location */
  middle(location) {
    return this.top(location) + this.laneHeight / 2;
  }

  /**
   * The top and the height of a lane's own row.
   * @param {number} location
   * @returns {Band}
   */
  band(location) {
    const gap = Math.floor(this.laneHeight / 8);
    return [Math.round(this.top(location)) + (gap >> 1), this.laneHeight - gap];
  }

  /**
   * @param {number} location
   * @param {number} row
   * @returns {Band}
   */
  rowBand(location, row) {
    return [Math.round(this.top(location)) + this.laneHeight + row * Layout.ROW, Layout.ROW - 1];
  }

  /**
   * @param {number} location
   * @param {number} track
   * @returns {Band}
   */
  trackBand(location, track) {
    const [top] = this.rowBand(location, this.open.get(location)?.rows ?? 0);
    return [top + track * Layout.TRACK + 2, Layout.TRACK - 2];
  }

  /** @param {Band} band */
  shows([top, height]) {
    return top + height > Layout.AXIS && top < this.height;
  }

  /** @param {number} time */
  x(time) {
    return this.left + ((time - this.from) / (this.to - this.from)) * this.width;
  }

  /**
   * The edges of a span, kept near the canvas.
   * @param {{from: number, to: number}} span
   */
  edges({ from, to }) {
    const [least, most] = [this.left - 3, this.left + this.width + 3];
    return [clamp(this.x(from), least, most), clamp(this.x(to), least, most)];
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - this.left) / this.width) * (this.to - this.from);
  }

  /** The time that one pixel stands for. */
  get pixel() {
    return (this.to - this.from) / this.width;
  }
}

/** @typedef {[top: number, height: number]} Band */
