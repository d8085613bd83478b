// Where the answers come from: `earl view`, or the scenes that a file holds. A file refuses what it
// cannot answer truly.
"use strict";

/**
 * @typedef {object} Search
 * @property {string} region A whole name; or, if no region has it, a part of names.
 * @property {boolean} isByLength From the longest down, and not in the order of time.
 * @property {boolean} isBackward
 * @property {string | null} beyond The visit to go on from.
 * @property {number} from Without one, the search starts at an end of this window.
 * @property {number} to
 */

/** @typedef {{known: boolean, visit?: string}} Found */

class Server {
  /**
   * The question is about the predicted run while that is in view.
   * @param {string} question
   * @param {Record<string, string | number | null>} terms
   * @param {AbortSignal} signal
   */
  async ask(question, terms, signal) {
    const url = new URL(question + location.search, location.href);
    for (const [key, value] of Object.entries({ ...(isPredicted() && chosenChange()), ...terms }))
      if (value !== null) url.searchParams.set(key, String(value));
    const response = await fetch(url, { signal }).catch(() => {
      throw new Error("earl view does not answer; it may have been stopped.");
    });
    if (!response.ok) throw new Error(`earl view: ${await response.text()}`);
    return response.json();
  }

  /**
   * @param {string} object
   * @param {AbortSignal} signal
   * @returns {Promise<Details>}
   */
  details(object, signal) {
    return this.ask("details", { object }, signal);
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {AbortSignal} signal
   * @returns {Promise<RangeData>}
   */
  range(from, to, signal) {
    return this.ask("range", { from, to }, signal);
  }

  /**
   * @param {Search} search
   * @param {AbortSignal} signal
   * @returns {Promise<Found>}
   */
  search({ region, isByLength, isBackward, ...rest }, signal) {
    const like =
      [...callpaths.values()].find(({ callpath, name }) => callpath >= 0 && name === region)
        ?.callpath ?? null;
    const terms = {
      region: like === null ? region : null,
      like,
      longest: +isByLength,
      backward: +isBackward,
    };
    return this.ask("search", { ...rest, ...terms }, signal);
  }
}

class Archive {
  /** @param {SceneData} scene */
  constructor(scene) {
    this.whole = new Scene(scene);
    const lanes = [...this.whole.lanes.values()];
    this.isComplete =
      lanes.length === unpack(data.timeline?.lanes ?? "").byteLength / 4 &&
      lanes.every((lane) => lane.isExact);
    /** @type {Map<SceneData, Scene>} */
    this.closeUps = new Map();
  }

  /** The scene around the longest instance of the finding in view, if that has its own. */
  get closeUp() {
    const scene = chosenLoss()?.instance?.scene;
    if (scene && !this.closeUps.has(scene)) this.closeUps.set(scene, new Scene(scene));
    return scene && this.closeUps.get(scene);
  }

  /** @param {string} what */
  lanesFor(what) {
    if (this.isComplete) return [...this.whole.lanes.values()];
    throw new Error(`This file does not hold every call. ${what} needs “${viewCommand()}”.`);
  }

  /** @param {string} object */
  async details(object) {
    for (const scene of [this.closeUp, this.whole]) {
      const thing = scene?.find(object);
      if (scene && thing) return scene.describe(thing);
    }
    throw new Error(`This file does not hold that. “${viewCommand()}” shows every event.`);
  }

  /**
   * A region that calls itself counts once in its inclusive time.
   * @param {Lane[]} lanes
   * @param {number} from
   * @param {number} to
   * @returns {Profile[]} Of the visits, and of the samples.
   */
  static profiles(lanes, from, to) {
    /** @type {Map<string, Required<ProfileRow>>[]} */
    const [visits, samples] = [new Map(), new Map()];
    /** @type {(rows: typeof visits, region: string) => Required<ProfileRow>} */
    const row = (rows, region) =>
      rows.get(region) ??
      /** @type {Required<ProfileRow>} */ (
        rows.set(region, { region, visits: 0, inclusive: 0, exclusive: 0 }).get(region)
      );
    const overlap = (/** @type {{from: number, to: number}} */ span) =>
      Math.max(0, Math.min(to, span.to) - Math.max(from, span.from));
    for (const lane of lanes) {
      /** @type {Map<string, number>} */
      const reach = new Map();
      for (const visit of lane.visits) {
        if (!overlap(visit) && (visit.from < from || visit.from >= to)) continue;
        const sums = row(visits, callpathOf(visit.callpath).name);
        sums.visits++;
        if (visit.to <= (reach.get(sums.region) ?? -1)) continue;
        sums.inclusive += overlap(visit);
        reach.set(sums.region, visit.to);
      }
      for (const stretch of within(lane.stretches, from, to).filter(overlap))
        row(visits, callpathOf(stretch.visit.callpath).name).exclusive += overlap(stretch);
      for (const { callpath } of within(lane.samples, from, to).filter(
        (it) => it.from < to || to >= data.trace.duration,
      )) {
        const names = new Set([callpathOf(callpath).name]);
        for (let at = callpaths.get(callpath); at; at = callpaths.get(at.parent ?? NaN))
          names.add(at.name);
        row(samples, callpathOf(callpath).name).exclusive++;
        for (const name of names) row(samples, name).inclusive++;
      }
    }
    return [visits, samples].map((rows) => ({
      count: rows.size,
      rows: [...rows.values()].sort((a, b) => b.exclusive - a.exclusive),
    }));
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {Promise<RangeData>}
   */
  async range(from, to) {
    const lanes = this.lanesFor("The profile of a range");
    /** @type {Map<string, WaitSum & {most: number}>} */
    const waits = new Map();
    for (const wait of lanes.flatMap((lane) => lane.waits)) {
      const [{ title }, length] = [wait, Math.min(to, wait.to) - Math.max(from, wait.from)];
      if (length <= 0) continue;
      const sum = waits.get(title) ?? { title, seconds: 0, count: 0, longest: "", most: 0 };
      if (length > sum.most) Object.assign(sum, { most: length, longest: nameOf(wait) });
      waits.set(title, { ...sum, seconds: sum.seconds + length, count: sum.count + 1 });
    }
    const [visits, samples] = Archive.profiles(lanes, from, to);
    return { visits, samples, waits: [...waits.values()] };
  }

  /**
   * @param {Search} search
   * @returns {Promise<Found>}
   */
  async search({ region, isByLength, isBackward, beyond, from, to }) {
    const visits = this.lanesFor("A search").flatMap((lane) => lane.visits);
    const names = [...callpaths.values()];
    const whole = names.filter(({ name }) => name === region);
    const parts = names.filter(({ name }) => name.toLowerCase().includes(region.toLowerCase()));
    const wanted = new Set((whole.length ? whole : parts).map(({ callpath }) => callpath));
    const direction = isBackward && (beyond || !isByLength) ? -1 : 1;
    /** @type {(visit: Visit) => number} */
    const key = (visit) =>
      isByLength ? Math.round((visit.from - visit.to) / timeOf(1)) : visit.from;
    /** @type {(a: Visit, b: Visit) => number} */
    const order = (a, b) =>
      direction * (key(a) - key(b) || a.location - b.location || a.index - b.index);
    const start = /** @type {Visit | undefined} */ (this.whole.find(beyond ?? ""));
    /** @type {Visit | undefined} */
    let best;
    for (const visit of visits) {
      const isAhead = start
        ? order(start, visit) < 0
        : isByLength || (isBackward ? visit.from <= to : visit.from >= from);
      if (wanted.has(visit.callpath) && isAhead && (!best || order(visit, best) < 0)) best = visit;
    }
    return { known: wanted.size > 0, visit: best && nameOf(best) };
  }
}

/** Runs one question at a time: a new one cancels the one before. */
class Asker {
  /**
   * @param {HTMLElement} element It is marked as busy meanwhile.
   * @param {(message: string) => void} complain
   */
  constructor(element, complain = (message) => fill(element, make("p.warning", message))) {
    this.element = element;
    this.complain = complain;
    this.controller = new AbortController();
  }

  cancel() {
    this.controller.abort();
    this.element.ariaBusy = "false";
  }

  /**
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} ask
   * @param {(answer: T) => void} show
   */
  async run(ask, show) {
    this.cancel();
    const { signal } = (this.controller = new AbortController());
    this.element.ariaBusy = "true";
    const finish = await ask(signal).then(
      (answer) => () => show(answer),
      (error) => () => this.complain(error.message),
    );
    if (signal.aborted) return;
    this.element.ariaBusy = "false";
    finish();
  }
}

function viewCommand() {
  return `earl view ${data.trace.path}`;
}

const CHANGE_KEYS = ["whatif", "change", "callees"];

function chosenChange() {
  const [callpath, change, callees] = CHANGE_KEYS.map((name) => view.text(name));
  return { callpath, change, callees };
}

function isPredicted() {
  return data.served && view.text("run") === "predicted" && view.text("change") !== null;
}

/** @returns {Loss | undefined} */
function chosenLoss() {
  const [list, index] = (view.text("finding") ?? "").split(".");
  return list === "loss" ? data.losses[Number(index)] : undefined;
}
