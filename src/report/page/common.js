// Numbers, elements and canvases. Text from the trace reaches the page only as text nodes.
"use strict";

/**
 * @param {number} value
 * @param {string} unit
 */
function withUnit(value, unit) {
  const size = Math.abs(value);
  if (size >= 999.5) return `${Math.round(value).toLocaleString("en")} ${unit}`;
  return `${value.toFixed(size >= 99.95 || size === 0 ? 0 : size >= 9.995 ? 1 : 2)} ${unit}`;
}

/** @param {number} value */
function seconds(value) {
  let unit = 0;
  for (; value !== 0 && Math.abs(value) < 0.9995 && unit < 3; unit++) value *= 1000;
  return withUnit(value, ["s", "ms", "µs", "ns"][unit]);
}

/**
 * A moment, with as many digits as tell it from one `precision` later.
 * @param {number} time
 * @param {number} precision
 */
function instant(time, precision) {
  return `${Number(time.toFixed(clamp(Math.ceil(-Math.log10(precision)), 0, 12)))} s`;
}

/** @param {number} value */
function bytes(value) {
  let unit = 0;
  for (; Math.abs(value) >= 1024 && unit < 5; unit++) value /= 1024;
  return unit
    ? withUnit(value, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][unit])
    : `${count(value)} B`;
}

/** @param {number} value */
function count(value) {
  if (Math.abs(value) < 1e6) return value.toLocaleString("en");
  return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

/**
 * @param {number} value
 * @param {string} one
 * @param {string} many
 */
function plural(value, one, many = `${one}s`) {
  return `${value.toLocaleString("en")} ${value === 1 ? one : many}`;
}

/**
 * A counter's value, with a prefix such as k or G.
 * @param {number} value
 * @param {string} unit
 */
function quantity(value, unit) {
  if (/^(bytes|B)$/i.test(unit)) return bytes(value);
  const step = clamp(Math.floor(Math.log10(Math.abs(value)) / 3), 0, 5);
  const number = Number((value / 1000 ** step).toPrecision(3));
  return `${number}${" kMGTP"[step].trim()} ${unit === "#" ? "" : unit}`.trim();
}

/** @param {string} words */
function sentence(words) {
  return `${words[0].toUpperCase()}${words.slice(1)}.`;
}

/** @param {number} share */
function percent(share) {
  if (!Number.isFinite(share)) return "";
  if (Math.abs(share - 1) < 0.0005) return "100%";
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * @param {number} value
 * @param {string} unit
 */
function amount(value, unit) {
  if (unit === "seconds") return seconds(value);
  if (unit === "bytes") return bytes(value);
  return unit === "ratio" ? percent(value) : count(value);
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** @typedef {Node | string | false | null | undefined} Content What is falsy is left out. */

/**
 * @param {HTMLElement} element
 * @param {Content[]} contents
 */
function fill(element, ...contents) {
  element.replaceChildren();
  for (const content of contents) if (content) element.append(content);
  return element;
}

/**
 * Makes an element.
 * @param {string} kind Its tag and classes, such as "p.faint.small".
 * @param {Content[]} contents
 */
function make(kind, ...contents) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...contents);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function inputOf(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} classes Such as "entry.small", or "".
 * @param {() => void} action
 * @param {Content[]} contents
 */
function button(classes, action, ...contents) {
  const element = make(classes ? `button.${classes}` : "button", ...contents);
  element.addEventListener("click", action);
  return element;
}

/**
 * A table whose first column is text, and whose others are figures.
 * @param {string[]} heads
 * @param {Content[][]} rows
 */
function table(heads, rows) {
  return make(
    "table",
    make("tr", ...heads.map((head) => make("th", head))),
    ...rows.map((cells) => make("tr", ...cells.map((cell) => make("td", cell)))),
  );
}

/**
 * A bar of parts, each with its share of the length and its colour.
 * @param {[number, string][]} parts
 */
function meter(...parts) {
  const pieces = parts.map(([share, color]) => {
    const piece = make("span");
    piece.style.width = `${100 * clamp(share || 0, 0, 1)}%`;
    piece.style.background = `var(--${color})`;
    return piece;
  });
  return make("span.meter", ...pieces);
}

function hideTip() {
  byId("tip").hidden = true;
}

/**
 * Shows a tip beside the pointer, on whichever side keeps it in the window.
 * @param {MouseEvent} event
 * @param {Content[] | undefined} contents
 */
function showTip({ clientX, clientY }, contents) {
  if (!contents) return hideTip();
  const tip = fill(byId("tip"), ...contents);
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  /** @type {(at: number, size: number, room: number) => string} */
  const beside = (at, size, room) =>
    `${Math.max(0, at + 14 + size <= room ? at + 14 : at - 14 - size)}px`;
  tip.style.left = beside(clientX, tip.offsetWidth, clientWidth);
  tip.style.top = beside(clientY, tip.offsetHeight, clientHeight);
}

/** @type {Record<string, string>} Activities and the account's lines. Each has a colour of its name. */
const TITLES = {
  work: "Work",
  communication: "Communication",
  synchronisation: "Synchronisation",
  management: "Management",
  io: "I/O",
  idle: "Idle",
  measurement: "Measurement",
  waiting: "Waiting",
  useful: "Useful",
  runtime: "Runtime",
};

/**
 * An entry of a legend.
 * @param {string} color The name of a colour of the theme.
 * @param {Content[]} contents
 */
function key(color, ...contents) {
  const swatch = make("i");
  swatch.style.background = `var(--${color})`;
  return make("span", swatch, ...contents);
}

/**
 * Clears a canvas, and sizes it to draw sharply in CSS pixels.
 * @param {HTMLElement} element
 * @param {number} height
 */
function prepare(element, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  canvas.style.height = `${height}px`;
  canvas.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.max(1, height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/**
 * The first of 1, 2 and 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * Calls the action that `actions` has for the key that was pressed.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key))
      return;
    event.preventDefault();
    actions[event.key]();
  });
}
