// Draws lanes: their names, visits, bins, waits, samples and counters.
"use strict";

/** Activities from the bottom of a bin up. Waiting covers the first of them. */
const STACKING = data.activities
  .map((_, activity) => activity)
  .sort((a, b) => Number(data.activities[a] === "work") - Number(data.activities[b] === "work"));

/**
 * Draws how some time divides.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} width
 * @param {Band} band
 * @param {ArrayLike<number>} shares By activity.
 * @param {number} waiting
 */
function drawShares(pen, x, width, [top, height], shares, waiting) {
  let y = top + height;
  for (const activity of STACKING) {
    const part = Math.min(y - top, shares[activity] * height);
    if (!(part > 0)) continue;
    pen.fillStyle = palette.activities[activity];
    pen.fillRect(x, (y -= part), width, part);
  }
  if (!waiting) return;
  pen.fillStyle = palette.color("waiting");
  pen.fillRect(x, top + height, width, -height * Math.min(1, waiting));
}

/**
 * Writes as much of a name as fits.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} name
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
function drawName(pen, name, x, y, width) {
  for (let length = Math.floor(width / 4); length > 2; length = Math.floor(length * 0.9)) {
    const text = shorten(name, length);
    if (pen.measureText(text).width <= width) return pen.fillText(text, x, y);
  }
}

/**
 * @param {{unit: string, rate: boolean}} track
 * @param {number} level
 */
function levelText({ unit, rate }, level) {
  return quantity(level, unit) + (rate ? "/s" : "");
}

class LanePainter {
  /** A wider bin is hatched, so that it does not pass for a call. */
  static WIDEST_BIN = 4;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Layout} layout
   * @param {boolean} showsWaits
   */
  constructor(pen, layout, showsWaits) {
    this.pen = pen;
    this.layout = layout;
    this.showsWaits = showsWaits;
    /** Whether anything that was drawn stands for several calls, samples or readings. */
    this.hasBins = false;
    this.hatching = LanePainter.hatch(pen);
  }

  /** @param {Lane} lane */
  drawLabel({ location, label, name }) {
    const { pen, layout } = this;
    const y = layout.middle(location);
    pen.fillStyle = palette.color("faint");
    pen.fillText(layout.open.has(location) ? "▾" : "▸", 0, y);
    const hasTwoLines = layout.laneHeight >= 26 && name;
    const width = pen.measureText(label).width;
    if (hasTwoLines) drawName(pen, name, 12, y + 6, layout.left - 16);
    else drawName(pen, name, 17 + width, y, layout.left - 21 - width);
    pen.fillStyle = palette.color("ink");
    pen.fillText(label, 12, hasTwoLines ? y - 6 : y);
  }

  /** @param {Lane} lane */
  draw(lane) {
    const { layout } = this;
    const { location } = lane;
    const band = layout.band(location);
    const bins = within(lane.bins, layout.from, layout.to);
    this.hasBins ||= bins.length > 0 || (!lane.isExact && lane.samples.length > 0);
    if (isCounterLane(location) && lane.tracks.length && !layout.open.has(location))
      this.drawTrack(lane.tracks[0], band, lane.counters - 1);
    const waits = lane.waits.filter(
      ({ from, to }) => this.showsWaits && to >= layout.from && from <= layout.to,
    );
    const covers = waits
      .map((wait) => layout.edges(wait))
      .filter(([from, to]) => to - from >= 2 && !LanePainter.keptAbove(band[1], to - from))
      .concat(bins.map((bin) => layout.edges(bin)))
      .sort((a, b) => a[0] - b[0]);
    this.drawStretches(lane.stretches, band, covers);
    this.drawSamples(lane.samples, LanePainter.sampleBand(lane, band), lane.sampleGap);
    this.drawWaits(waits, band);
    for (const bin of bins) this.drawBin(bin, band, this.showsWaits);
    if (!layout.open.has(location)) return;
    lane.rows.forEach((row, depth) => {
      const rowBand = layout.rowBand(location, depth);
      if (row[0].visit.type === "visit") this.drawStretches(row, rowBand);
      else
        this.drawSamples(
          within(row, layout.from, layout.to).map(({ visit }) => visit),
          rowBand,
          lane.sampleGap,
        );
    });
    for (const bin of bins)
      if (bin.visits) this.drawBin(bin, layout.rowBand(location, lane.rowOf(bin)), false);
    lane.tracks.forEach((track, i) => {
      const more = i + 1 === lane.tracks.length ? lane.counters - lane.tracks.length : 0;
      this.drawTrack(track, layout.trackBand(location, i), more);
    });
  }

  /**
   * Calls `add` with each pixel at which a span starts or ends, and the part of it that it covers.
   * @param {number} from
   * @param {number} to
   * @param {(pixel: number, part: number) => void} add
   */
  static ends(from, to, add) {
    const [first, last] = [Math.floor(from), Math.floor(to)];
    add(first, Math.min(to, first + 1) - from);
    if (last > first) add(last, to - last);
  }

  /**
   * A pixel with calls that are narrower than itself shows how its time divides, as a bin does.
   * @param {Stretch[]} stretches
   * @param {Band} band
   * @param {number[][]} covers The edges of what will be drawn over them, which names avoid.
   */
  drawStretches(stretches, band, covers = []) {
    const { pen, layout } = this;
    if (!stretches.length || !layout.shows(band)) return;
    const [top, height] = band;
    const kinds = data.activities.length;
    const shares = new Float32Array((Math.ceil(layout.left + layout.width) + 5) * kinds);
    /** @type {Set<number>} */
    const crowded = new Set();
    for (const stretch of within(stretches, layout.from, layout.to)) {
      const { visit } = stretch;
      const [from, to] = layout.edges(stretch);
      const { activity, name } = callpathOf(visit.callpath);
      LanePainter.ends(from, to, (pixel, part) => (shares[pixel * kinds + activity] += part));
      if (to - from < 1) {
        crowded.add(Math.floor(from)).add(Math.floor(to));
        continue;
      }
      const { fill, ink } = palette.ofCallpath(visit.callpath);
      const gap = Number(to - from >= 4 && stretch.to === visit.to); // It parts equal neighbours.
      pen.fillStyle = fill;
      pen.fillRect(Math.round(from), top, Math.round(to) - Math.round(from) - gap, height);
      pen.fillStyle = ink;
      if (to - from < 21) continue;
      const start = covers.reduce(
        (x, [first, last]) => (first < x + 20 && first < to ? Math.max(x, last) : x),
        Math.max(from, layout.left),
      );
      const end = Math.min(to, covers.find(([first]) => first > start)?.[0] ?? to);
      drawName(pen, name, start + 3, top + Math.min(9, height / 2), end - start - 6);
    }
    for (const pixel of crowded) {
      pen.clearRect(pixel, top, 1, height);
      drawShares(pen, pixel, 1, band, shares.subarray(pixel * kinds, (pixel + 1) * kinds), 0);
    }
  }

  /**
   * Beside visits, samples take the lower half of a lane.
   * @param {Lane} lane
   * @param {Band} band
   * @returns {Band}
   */
  static sampleBand(lane, [top, height]) {
    return lane.visits.length ? [top + height / 2, height / 2] : [top, height];
  }

  /**
   * Each sample is a mark. A pale strip with the name joins successive ones that agree.
   * @param {Visit[]} all
   * @param {Band} band
   * @param {number} gap The usual time between samples.
   */
  drawSamples(all, band, gap) {
    const { pen, layout } = this;
    if (!layout.shows(band)) return;
    const [top, height] = band;
    const samples = within(all, layout.from - 2 * gap, layout.to + 2 * gap);
    let [first, drawn] = [0, NaN];
    samples.forEach(({ from: time, callpath }, i) => {
      const [x, next] = [Math.round(layout.x(time)), samples[i + 1]];
      pen.fillStyle = palette.ofCallpath(callpath).fill;
      if (x !== drawn) pen.fillRect((drawn = x) - 1, top, 3, height);
      if (next?.callpath === callpath && next.from - time <= 2 * gap) return;
      const [from, to] = layout.edges({ from: samples[first].from, to: time });
      first = i + 1;
      if (to - from < 3) return;
      pen.globalAlpha = 0.55;
      pen.fillRect(from, top, to - from, height);
      pen.globalAlpha = 1;
      pen.fillStyle = palette.color("ink");
      const start = Math.max(from, layout.left) + 3;
      if (height >= 12)
        drawName(pen, callpathOf(callpath).name, start, top + height / 2, to - start);
    });
  }

  /**
   * @param {Bin} bin
   * @param {Band} band
   * @param {boolean} showsWaits
   */
  drawBin(bin, band, showsWaits) {
    const { pen, layout } = this;
    if (!layout.shows(band)) return;
    const [from, to] = layout.edges(bin).map(Math.round);
    const [top, height] = band;
    pen.clearRect(from, top, to - from, height);
    drawShares(pen, from, to - from, band, bin.shares, showsWaits ? bin.waiting : 0);
    if ((bin.to - bin.from) / layout.pixel <= LanePainter.WIDEST_BIN) return;
    pen.fillStyle = this.hatching;
    pen.fillRect(from, top, to - from, height);
  }

  /** @param {CanvasRenderingContext2D} pen */
  static hatch(pen) {
    const tile = new OffscreenCanvas(6, 6);
    const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    brush.fillStyle = palette.color("card");
    for (let i = 0; i < 6; i++) brush.fillRect(i, 5 - i, 1, 1);
    return /** @type {CanvasPattern} */ (pen.createPattern(tile, "repeat"));
  }

  /**
   * How much of a lane's top a wait leaves to the name of its call.
   * @param {number} height
   * @param {number} width
   */
  static keptAbove(height, width) {
    return height >= 26 && width >= 40 ? 16 : 0;
  }

  /**
   * @param {Wait[]} waits
   * @param {Band} band
   */
  drawWaits(waits, [top, height]) {
    const { pen, layout } = this;
    const { fill, ink } = palette.paint("waiting");
    const covered = new Float32Array(Math.ceil(layout.left + layout.width) + 5);
    for (const wait of waits) {
      const [from, to] = layout.edges(wait);
      if (to - from < 1) {
        LanePainter.ends(from, to, (pixel, part) => (covered[pixel] += part));
        continue;
      }
      const kept = LanePainter.keptAbove(height, to - from);
      pen.fillStyle = fill;
      pen.fillRect(Math.round(from), top + kept, Math.round(to) - Math.round(from), height - kept);
      pen.fillStyle = ink;
      const start = Math.max(from, layout.left) + 3;
      if (to - start > 36)
        drawName(pen, wait.title, start, top + (kept + height) / 2, to - start - 3);
    }
    pen.fillStyle = fill;
    covered.forEach(
      (part, x) => part && pen.fillRect(x, top + height, 1, -height * Math.min(1, part)),
    );
  }

  /**
   * @param {Lane["tracks"][0]} track
   * @param {Band} band
   * @param {number} more The number of further counters.
   */
  drawTrack(track, band, more) {
    const { pen, layout } = this;
    if (!layout.shows(band)) return;
    const [top, height] = band;
    const levels = within(track.levels, layout.from, layout.to);
    this.hasBins ||= !track.exact && levels.length > 0;
    const least = levels.reduce((a, { level }) => Math.min(a, level), Infinity);
    const most = levels.reduce((a, { level }) => Math.max(a, level), -Infinity);
    const scale = height / (Math.max(0, most) - Math.min(0, least) || 1);
    const zero = top + Math.max(0, most) * scale + (least || most ? 0 : height);
    pen.fillStyle = palette.color("counter");
    for (const step of levels) {
      const [from, to] = layout.edges(step).map(Math.round);
      pen.fillRect(from, zero, Math.max(1, to - from), -step.level * scale);
    }
    const span = [...new Set([least, most].map((level) => levelText(track, level)))].join(" to ");
    pen.fillStyle = palette.color("ink");
    pen.fillText(
      `${track.name}: ${levels.length ? span : "no readings here"}` +
        (more ? ` (and ${plural(more, "more counter")})` : ""),
      layout.left + 3,
      top + Math.min(8, height / 2),
    );
  }
}

/** @type {Uint32Array} The locations that have lanes. */
const ALL_LANES = new Uint32Array(unpack(data.timeline?.lanes ?? ""));
const COUNTER_LANES = new Set(ALL_LANES.subarray(data.timeline?.active));

/** @param {number} location */
function isCounterLane(location) {
  return COUNTER_LANES.has(location);
}
