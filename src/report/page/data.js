// The data that earl puts into the page. Times are seconds since the first event, a node is an index
// into `nodes`, and a member of the type Packed is an array of numbers in base64.
"use strict";

/** @typedef {string} Packed */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {string | null} parent
 * @property {string} description
 * @property {string} advice
 * @property {number} total
 * @property {Packed} nodes Those with values, as 32-bit integers.
 * @property {Packed} sums A double for each.
 * @property {Packed} cells A float for each of them and each group of locations.
 */

/**
 * @typedef {object} Scene A part of the timeline. Packed times are fractions of it, in 32 bits.
 * @property {number} from
 * @property {number} to
 * @property {number} bins 0 if it shows every event.
 * @property {{label: string, first: number, last: number, segments: Packed}[]} rows A segment is
 *   its start, and a word with a node, the busy share and the waiting share in 16, 8 and 8 bits.
 * @property {Packed} waits Row, start, end, metric.
 * @property {Packed} messages The send's row and time, and the receive's.
 * @property {Packed} legs Of the critical path: row, start, end.
 */

/**
 * @typedef {object} Cause
 * @property {number} location
 * @property {string} label
 * @property {number | null} node
 * @property {number | null} delayed The node in which it most exceeds the waiter.
 * @property {number} work Its time there.
 * @property {number} waiter_work
 * @property {number} waited Its own waiting.
 */

/**
 * @typedef {object} Hop One wait in a chain of causes.
 * @property {string} title
 * @property {number} location
 * @property {string} label
 * @property {number | null} node
 * @property {number} from
 * @property {number} to
 * @property {Cause} [cause]
 */

/** @typedef {{hops: Hop[], skipped: number, scene?: Scene | null}} Instance */

/**
 * @typedef {object} Loss
 * @property {string} title
 * @property {string} text
 * @property {string | null} metric
 * @property {number | null} node
 * @property {number} seconds
 * @property {boolean} fringe Whether it belongs to start-up or shutdown.
 * @property {string} who
 * @property {Instance} [instance] The longest wait.
 */

/**
 * @typedef {object} Origin
 * @property {string} phase
 * @property {number} node
 * @property {string} who
 * @property {number} cost
 * @property {number} direct
 * @property {number} propagated
 * @property {number | null} gain_balanced
 * @property {number | null} gain_halved
 */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {number} from
 * @property {number} to
 * @property {number} duration
 * @property {number} waiting On all locations together.
 * @property {number} excess Positive for an outlier.
 */

/**
 * @typedef {object} Trace
 * @property {string} program
 * @property {string} path
 * @property {string} producer
 * @property {number} duration
 * @property {number} processes
 * @property {number} locations
 * @property {number} events
 * @property {string[]} paradigms
 * @property {string[]} warnings
 * @property {string[]} [partial]
 */

/** @typedef {{name: string, title: string, unit: string, value: number}} Figure */
/** @typedef {{side: number, group_size: number, messages: Packed, bytes: Packed}} Matrix */
/** @typedef {{node: number, count: number, steps: Step[]}} Iterations */

/**
 * @typedef {object} Data
 * @property {string} earl
 * @property {Trace} trace
 * @property {number} from
 * @property {number} to
 * @property {string | null} within
 * @property {number} total_time
 * @property {Figure[]} figures
 * @property {{name: string, parent: number | null, source: string, activity: number}[]} nodes
 * @property {{label: string, process: number, name?: string, host?: string}[]} groups Runs of
 *   locations. Only a single location has a name and a host.
 * @property {Metric[]} metrics
 * @property {Scene | null} timeline
 * @property {Loss[]} losses
 * @property {Origin[]} origins
 * @property {Matrix} [matrix]
 * @property {Iterations} [iterations]
 * @property {string[]} notes What was aggregated.
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {Packed} packed */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** @param {string | null} name */
function findMetric(name) {
  return data.metrics.find((metric) => metric.name === name);
}

/**
 * The end of a node's call path.
 * @param {number} node
 * @param {number} length About how many characters to spend.
 */
function pathOf(node, length = 60) {
  let path = data.nodes[node].name;
  for (let at = data.nodes[node].parent; at; at = data.nodes[at].parent) {
    const { name } = data.nodes[at];
    const room = length - path.length;
    if (name.length > room && room < 16) return `…/${path}`;
    path = `${name.length > room ? `${name.slice(0, room - 1)}…` : name}/${path}`;
  }
  return path;
}
