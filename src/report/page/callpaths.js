// Call paths: their names at any length, and their colours.
"use strict";

/** @type {Map<number, Callpath>} Those of the call tree, and of every scene so far. */
const callpaths = new Map(
  data.nodes.map((node) => [
    node.callpath,
    { ...node, parent: node.parent ? data.nodes[node.parent].callpath : null },
  ]),
);

/** @param {number} callpath */
function callpathOf(callpath) {
  return /** @type {Callpath} */ (callpaths.get(callpath));
}

/**
 * Ever shorter forms of a name: whole, without arguments, and without scopes too.
 * @param {string} name
 */
function spellings(name) {
  let [bare, depth] = ["", 0];
  for (const character of name.replace(/^void |\(anonymous namespace\)::/g, "")) {
    if ("<(".includes(character)) depth++;
    else if (depth && ">)".includes(character)) depth--;
    else if (!depth) bare += character;
  }
  if (depth || !bare.trim()) return [name];
  return [name, bare.trim(), bare.split("::").at(-1)?.trim() || bare];
}

/**
 * The longest form of a name that has about `length` characters. Names often differ only at the end.
 * @param {string} name
 * @param {number} length
 */
function shorten(name, length) {
  if (name.length <= length) return name;
  const forms = spellings(name);
  const last = forms[forms.length - 1];
  const tail = length < 9 ? "" : last.slice(-Math.floor(length / 3));
  return (
    forms.find((form) => form.length <= length) ??
    `${last.slice(0, length - 1 - tail.length)}…${tail}`
  );
}

/**
 * The end of a call path.
 * @param {number} callpath
 * @param {number} length About how many characters to spend.
 * @returns {Place}
 */
function placeOf(callpath, length = 60) {
  const { name, source, parent } = callpathOf(callpath);
  let path = shorten(name, length);
  for (let at = parent; at !== null; at = callpathOf(at).parent) {
    const room = length - path.length;
    const caller = callpaths.get(at)?.name;
    if (caller === undefined || (caller.length > room && room < 16))
      return { callpath, path: `…/${path}`, source };
    path = `${shorten(caller, room)}/${path}`;
  }
  return { callpath, path, source };
}

/** @param {Place | null} place */
function showPlace(place) {
  if (!place) return make("span", "no region");
  const code = make("code", ...place.path.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]));
  code.title = callpaths.get(place.callpath)?.name ?? "";
  return make("span", code, place.source && make("span.faint", ` ${place.source}`));
}

/**
 * @param {number} node
 * @param {number} [length]
 */
function showNode(node, length) {
  return showPlace(placeOf(data.nodes[node].callpath, length));
}

/** @typedef {{fill: string, ink: string}} Paint A colour, and one that is legible on it. */

/** The colours of a theme. A function has the same one in every trace. */
class Palette {
  constructor() {
    this.isDark = document.documentElement.dataset.theme === "dark";
    /** @type {Map<string | number, Paint>} */
    this.paints = new Map();
    this.activities = data.activities.map((name) => this.color(name));
  }

  /**
   * @param {string | number} key
   * @param {() => number[]} mix Makes red, green and blue, from 0 to 255.
   */
  remember(key, mix) {
    let paint = this.paints.get(key);
    if (paint) return paint;
    const channels = mix().map((channel) => clamp(Math.round(channel), 0, 255));
    const [red, green, blue] = channels.map((channel) => (channel / 255) ** 2.2);
    const isLight = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18;
    paint = { fill: `rgb(${channels.join(" ")})`, ink: isLight ? "#000" : "#fff" };
    this.paints.set(key, paint);
    return paint;
  }

  /** @param {string} name A colour of the theme, which is written as #rrggbb. */
  static channels(name) {
    const text = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    return [1, 3, 5].map((at) => parseInt(text.slice(at, at + 2), 16));
  }

  /** @param {string} name */
  paint(name) {
    return this.remember(name, () => Palette.channels(name));
  }

  /** @param {string} name */
  color(name) {
    return this.paint(name).fill;
  }

  /**
   * Work has a muted hue by its name. Any other function has a shade of its activity's colour.
   * @param {number} callpath
   */
  ofCallpath(callpath) {
    return this.remember(callpath, () => {
      const { name, activity } = callpathOf(callpath);
      let hash = 0x811c9dc5;
      for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
      const [turn, shade] = [(hash >>> 20) / 4096, ((hash >>> 8) & 255) / 255 - 0.5];
      if (data.activities[activity] !== "work")
        return Palette.channels(data.activities[activity]).map((channel) => channel + 50 * shade);
      const grey = (this.isDark ? 78 : 204) + 26 * shade;
      return [0, 1, 2].map((third) => grey + 27 * Math.cos(2 * Math.PI * (turn + third / 3)));
    });
  }
}

let palette = new Palette();

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  palette = new Palette();
}
