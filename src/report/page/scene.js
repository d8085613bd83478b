// A scene as objects, with times in seconds. Its lists are in the order of time, so that whatever is
// in sight is found by binary search.
"use strict";

/** @typedef {{from: number, to: number, location: number, index: number}} Thing */
/** @typedef {Thing & {type: "visit" | "event", callpath: number, depth: number}} Visit Or sample. */
/** @typedef {Thing & {type: "wait", title: string, isInferred: boolean}} Wait */
/** @typedef {Thing & {type: "message", sender: number, bytes: number}} Message */
/** @typedef {Visit | Wait | Message} Selectable */
/** @typedef {{from: number, to: number, visit: Visit}} Stretch In which the visit is innermost. */
/** @typedef {{from: number, to: number, visits: number, waiting: number, shares: number[]}} Bin */
/** @typedef {{from: number, to: number, level: number}} Level */

/**
 * @template T, R
 * @param {T[]} table
 * @param {number} width
 * @param {(row: T[]) => R} convert
 */
function rowsOf(table, width, convert) {
  return Array.from({ length: table.length / width }, (_, i) =>
    convert(table.slice(i * width, (i + 1) * width)),
  );
}

/**
 * The number of items at the start of a list for which `holds` is true.
 * @template T
 * @param {ArrayLike<T>} list
 * @param {(item: T) => boolean} holds
 */
function countWhile(list, holds) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Those of some spans, which follow one another, that touch a window.
 * @template {{from: number, to: number}} T
 * @param {T[]} spans
 * @param {number} from
 * @param {number} to
 */
function within(spans, from, to = from) {
  return spans.slice(
    countWhile(spans, (span) => span.to < from),
    countWhile(spans, (span) => span.from <= to),
  );
}

/** @param {Selectable} thing */
function nameOf({ type, location, index }) {
  return `${type}.${location}.${index}`;
}

/** @param {number} ticks */
function timeOf(ticks) {
  return ticks / (data.timeline?.resolution ?? 1);
}

/**
 * The stretches between the starts and ends of nested visits.
 * @param {Visit[]} visits
 */
function flatten(visits) {
  /** @type {Stretch[]} */
  const stretches = [];
  /** @type {Visit[]} */
  const stack = [];
  let now = 0;
  const pass = (/** @type {number} */ to) => {
    if (stack.length && to > now) stretches.push({ from: now, to, visit: stack[stack.length - 1] });
    now = to;
  };
  const unwind = (/** @type {number} */ depth) => {
    for (; stack.length > depth; stack.pop()) pass(stack[stack.length - 1].to);
  };
  for (const visit of visits) {
    unwind(visit.depth);
    pass(visit.from);
    stack.push(visit);
  }
  unwind(0);
  return stretches;
}

class Lane {
  /**
   * @param {LaneData} lane
   * @param {SceneData} scene
   */
  constructor(lane, scene) {
    const { location } = lane;
    this.location = location;
    this.label = lane.label;
    this.name = lane.label.endsWith(lane.name) ? "" : lane.name;
    this.isExact = lane.exact;
    this.counters = lane.counters;
    /** @type {(start: number, length: number, index: number) => Thing} */
    const thing = (start, length, index) => ({
      from: timeOf(start),
      to: timeOf(start + length),
      location,
      index,
    });
    /** @type {Visit[]} */
    this.visits = rowsOf(lane.visits, 5, ([start, length, callpath, depth, index]) => ({
      type: "visit",
      ...thing(start, length, index),
      callpath,
      depth,
    }));
    /** @type {Visit[]} */
    this.samples = rowsOf(lane.samples, 3, ([time, callpath, index]) => ({
      type: "event",
      ...thing(time, 0, index),
      callpath,
      depth: 0,
    }));
    const gaps = Float64Array.from(
      this.samples.slice(1),
      ({ from }, i) => from - this.samples[i].from,
    );
    this.sampleGap = gaps.sort()[gaps.length >> 1] ?? 0;
    /** @type {Wait[]} These may overlap. */
    this.waits = rowsOf(lane.waits, 5, ([start, length, pattern, index, isInferred]) => ({
      type: "wait",
      ...thing(start, length, index),
      title: scene.patterns[pattern] ?? "",
      isInferred: isInferred > 0,
    }));
    const edge = (/** @type {number} */ column) =>
      timeOf(scene.from + Math.floor(((scene.to - scene.from) * column) / scene.columns));
    /** @type {Bin[]} */
    this.bins = rowsOf(lane.bins, 3 + data.activities.length, ([column, visits, ...shares]) => ({
      from: edge(column),
      to: edge(column + 1),
      visits,
      waiting: shares[0] / 1000,
      shares: shares.slice(1).map((share) => share / 1000),
    }));
    this.tracks = lane.tracks.map((track) => ({ ...track, levels: Lane.levelsOf(track) }));
    this.stretches = flatten(this.visits);
    /** @type {Stretch[][] | undefined} */
    this.knownRows = undefined;
  }

  /**
   * @param {TrackData} track
   * @returns {Level[]}
   */
  static levelsOf({ steps }) {
    const rows = rowsOf(steps, 2, ([time, level]) => ({ from: timeOf(time ?? 0), level }));
    return rows.flatMap(({ from, level }, i) =>
      level === null ? [] : { from, to: rows[i + 1]?.from ?? from, level },
    );
  }

  /** The call stack: for each depth, the visits there, or else the frames of the samples. */
  get rows() {
    if (this.knownRows) return this.knownRows;
    /** @type {Stretch[][]} */
    const rows = [];
    this.knownRows = rows;
    const add = (/** @type {Visit} */ visit) =>
      (rows[visit.depth] ??= []).push({ from: visit.from, to: visit.to, visit });
    this.visits.forEach(add);
    const top = rows.length;
    for (const sample of this.samples) {
      const frames = [];
      for (let at = callpaths.get(sample.callpath); at; at = callpaths.get(at.parent ?? NaN)) {
        frames.unshift(at.callpath);
      }
      frames.forEach((callpath, depth) => add({ ...sample, callpath, depth: top + depth }));
    }
    return rows;
  }

  /**
   * The row below the visits that touch a bin, where an open lane shows the bin.
   * @param {Bin} bin
   */
  rowOf({ from, to }) {
    return within(this.stretches, from, to).reduce((row, s) => Math.max(row, s.visit.depth + 1), 0);
  }
}

class Scene {
  /** @param {SceneData} scene */
  constructor(scene) {
    for (const callpath of scene.callpaths) callpaths.set(callpath.callpath, callpath);
    this.from = timeOf(scene.from);
    this.to = timeOf(scene.to);
    this.binWidth = (this.to - this.from) / scene.columns;
    this.lanes = new Map(scene.lanes.map((lane) => [lane.location, new Lane(lane, scene)]));
    /** @type {Message[] | null} With wrong clocks, `to` may precede `from`. */
    this.messages =
      scene.messages &&
      rowsOf(scene.messages, 6, ([sender, sent, location, received, index, bytes]) => ({
        type: "message",
        from: timeOf(sent),
        to: timeOf(received),
        sender,
        location,
        index,
        bytes,
      }));
    this.legs =
      scene.legs &&
      rowsOf(scene.legs, 3, ([location, start, length]) => ({
        location,
        from: timeOf(start),
        to: timeOf(start + length),
      }));
  }

  /**
   * @param {string} name
   * @returns {Selectable | undefined}
   */
  find(name) {
    const [type, location, index] = name.split(".");
    const lane = this.lanes.get(Number(location));
    /** @type {Record<string, Selectable[] | null | undefined>} */
    const lists = {
      visit: lane?.visits,
      event: lane?.samples,
      wait: lane?.waits,
      message: this.messages,
    };
    if (!Object.hasOwn(lists, type)) return undefined;
    return lists[type]?.find((it) => it.index === Number(index) && it.location === lane?.location);
  }

  /**
   * What the scene itself knows about one of its objects.
   * @param {Selectable} thing
   * @returns {Details}
   */
  describe(thing) {
    const { from, to, location } = thing;
    const lane = this.lanes.get(location);
    const about = { location, label: lane?.label ?? "", from, to, members: [] };
    if (thing.type === "wait") {
      const call = within(lane?.stretches ?? [], (from + to) / 2)[0]?.visit.callpath;
      const place = call === undefined || !lane?.isExact ? null : placeOf(call);
      return { ...about, title: thing.title + (thing.isInferred ? " (inferred)" : ""), place };
    }
    if (thing.type !== "message") {
      const { name } = callpathOf(thing.callpath);
      const title = thing.type === "event" ? `Sample in ${name}` : name;
      return { ...about, title, place: placeOf(thing.callpath) };
    }
    const sender = this.lanes.get(thing.sender)?.label ?? `location ${thing.sender}`;
    return {
      ...about,
      title: "Message",
      place: null,
      from: Math.min(from, to),
      to: Math.max(from, to),
      members: [
        { name: "sender", text: sender },
        { name: "bytes", number: thing.bytes },
      ],
    };
  }
}
