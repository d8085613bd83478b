// The data that earl puts into the page, and the answers of `earl view`. Times are seconds since the
// first event. A call path is its number in the trace, a node is an index into `data.nodes`, and a
// member of the type Packed is an array of numbers in base64.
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
 * @property {boolean} inferred Whether any of its waits is.
 * @property {Packed} nodes Those with values, as 32-bit integers.
 * @property {Packed} sums A double for each.
 * @property {Packed} cells A float for each of them and each group of locations.
 */

/**
 * @typedef {object} Callpath
 * @property {number} callpath
 * @property {string} name
 * @property {string} source
 * @property {number} activity An index into `data.activities`.
 * @property {number | null} parent A node in `data.nodes`, and elsewhere a call path.
 */

/** @typedef {{callpath: number, path: string, source: string}} Place A call path, for people. */

/**
 * @typedef {object} SceneData Some lanes in a window. Here times are ticks since the first event,
 *   and a list of numbers is a table, row by row.
 * @property {number} from
 * @property {number} to
 * @property {number} columns The number of bins.
 * @property {LaneData[]} lanes
 * @property {Callpath[]} callpaths
 * @property {(string | null)[]} patterns The titles of waits.
 * @property {number[] | null} messages The send's location and time, the receive's location and
 *   time, the index, and bytes. Null if there are too many.
 * @property {number[] | null} legs Of the critical path: location, start, length. Likewise.
 */

/**
 * @typedef {object} LaneData
 * @property {number} location
 * @property {string} label
 * @property {string} name
 * @property {boolean} exact Whether it has every visit, sample and wait, or only the long ones.
 * @property {number[]} visits Start, length, call path, depth, index. Callers come first.
 * @property {number[]} samples Time, call path, index.
 * @property {number[]} waits Start, length, pattern, index, and 1 if it is inferred.
 * @property {number[]} bins Those that hold more than is listed: the column, the number of further
 *   visits, and the thousandths of the time in waits and then in each activity.
 * @property {number} counters How many tracks it could have.
 * @property {TrackData[]} tracks
 */

/**
 * @typedef {object} TrackData
 * @property {string} name
 * @property {string} unit
 * @property {boolean} rate Whether a level is growth per second.
 * @property {boolean} exact Whether the steps are readings, or the means of bins.
 * @property {(number | null)[]} steps Time, and the level from then on.
 */

/**
 * @typedef {object} TimelineData
 * @property {number} resolution Ticks per second.
 * @property {number} from
 * @property {number} to
 * @property {Packed} lanes Their locations, as 32-bit integers.
 * @property {number} active The lanes after so many only hold counters.
 * @property {{rows: number, columns: number, shares: number[]}} [overview] Shares as in a bin.
 * @property {SceneData} [scene] In a file, the whole run.
 */

/**
 * @typedef {object} Cause
 * @property {number} location
 * @property {string} label
 * @property {Place | null} place
 * @property {Place | null} delayed Where it most exceeds the waiter.
 * @property {number} work Its time there.
 * @property {number} waiter_work
 * @property {number} waited Its own waiting.
 */

/**
 * @typedef {object} Hop One wait in a chain of causes.
 * @property {string} title
 * @property {number} location
 * @property {string} label
 * @property {Place | null} place
 * @property {boolean} inferred
 * @property {number} row The wait's index.
 * @property {number} from
 * @property {number} to
 * @property {Cause} [cause]
 */

/** @typedef {{hops: Hop[], skipped: number, origin?: Cause}} Chain */
/** @typedef {Chain & {elsewhere: boolean, scene?: SceneData}} Instance */

/**
 * @typedef {object} Loss
 * @property {string} title
 * @property {string} text
 * @property {string | null} metric
 * @property {number | null} node The one that holds the most.
 * @property {number} seconds
 * @property {number | null} there How many of them lie in that node.
 * @property {string} who
 * @property {Instance} [instance] The longest wait.
 */

/**
 * @typedef {object} Origin
 * @property {number} callpath
 * @property {string} note
 * @property {string} who
 * @property {number} cost
 * @property {number} direct
 * @property {number} propagated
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
 * @typedef {object} Matrix
 * @property {number} side
 * @property {number} group_size
 * @property {number} unmatched Sends that meet no receive.
 * @property {number} unaddressed Those of them whose receiver is unknown.
 * @property {Packed} messages
 * @property {Packed} bytes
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

/**
 * @typedef {object} Fix
 * @property {string} action
 * @property {number | null} callpath
 * @property {number | null} gain
 * @property {number | null} main_gain
 * @property {string | null} who
 * @property {string | null} evidence
 * @property {string | null} reason Why it has no gain.
 */

/** @typedef {{callpath: number | null, seconds: number, note: string | null}} Spent */
/** @typedef {{line: string, seconds: number, callpaths: Spent[]}} Unexplained */

/**
 * @typedef {object} Audit
 * @property {string} verdict
 * @property {boolean} healthy
 * @property {number} runtime The length of the account's window.
 * @property {string | null} master
 * @property {string | null} fringe
 * @property {Fix[]} fixes
 * @property {Unexplained[]} unexplained
 * @property {Spent[]} costliest
 */

/** @typedef {Record<string, number | null> & {total: number}} Lines Seconds; null if unknown. */

/**
 * @typedef {object} Account
 * @property {number} from
 * @property {number} to
 * @property {number} threads
 * @property {number} devices
 * @property {Lines} host
 * @property {Lines | null} device
 */

/** @typedef {{name: string, title: string, unit: string, value: number}} Figure */
/** @typedef {{node: number, count: number, locations: number, steps: Step[]}} Iterations */

/**
 * @typedef {object} Data
 * @property {string} earl
 * @property {boolean} served Whether `earl view` answers questions.
 * @property {string[]} activities
 * @property {Trace} trace
 * @property {number} from
 * @property {number} to
 * @property {number} main_from
 * @property {number} main_to
 * @property {string | null} within
 * @property {number} total_time
 * @property {Audit} audit
 * @property {string[]} unmeasured The lines, figures and metrics that depend on missing records.
 * @property {Account} account
 * @property {Account} [within_account]
 * @property {Figure[]} figures
 * @property {Callpath[]} nodes
 * @property {{label: string, process: number, name?: string, host?: string}[]} groups Runs of
 *   locations. Only a single location has a name and a host.
 * @property {Metric[]} metrics
 * @property {TimelineData} [timeline]
 * @property {Loss[]} losses
 * @property {Origin[]} origins
 * @property {Gpu} [gpu] doc/audits.md describes it, and the next two.
 * @property {Meter[]} counters
 * @property {Measurement} [measurement]
 * @property {Matrix} [matrix]
 * @property {Iterations} [iterations]
 * @property {string[]} notes What was aggregated.
 */

/**
 * @typedef {object} Member It has a text, seconds or a number.
 * @property {string} name
 * @property {string} [text]
 * @property {string} [object] The name of the object that the text describes.
 * @property {number} [seconds]
 * @property {number} [number]
 */

/**
 * @typedef {object} Details Of an object, whose name is its type, location and index: "visit.3.120".
 * @property {string} title
 * @property {number} location
 * @property {string} label
 * @property {Place | null} place
 * @property {number} from
 * @property {number} to
 * @property {Member[]} members
 * @property {Member[]} [records] Those directly inside a visit, and its waits.
 * @property {boolean} [has_more_records]
 * @property {Hop[]} [hops]
 * @property {number} [skipped]
 * @property {Cause} [origin]
 */

/** @typedef {{region: string, visits?: number, inclusive: number, exclusive: number}} ProfileRow */
/** @typedef {{count: number, rows: ProfileRow[]}} Profile It may list only the first rows. */
/** @typedef {{title: string, seconds: number, count: number, longest: string}} WaitSum */
/** @typedef {{visits: Profile, samples?: Profile, waits: WaitSum[]}} RangeData */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
data.nodes.unshift({ callpath: -1, name: "All call paths", source: "", activity: 0, parent: null });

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
 * A metric's value in each node, without its callees.
 * @param {Metric} metric
 */
function ownValues({ nodes, sums }) {
  const own = new Float64Array(data.nodes.length);
  const values = new Float64Array(unpack(sums));
  new Uint32Array(unpack(nodes)).forEach((node, i) => (own[node] = values[i]));
  return own;
}

/**
 * A call path's node; null for none, and for one that the call tree folds into its caller.
 * @param {number | null | undefined} callpath
 */
function nodeOf(callpath) {
  const node = data.nodes.findIndex((it) => it.callpath === callpath);
  return node < 0 ? null : node;
}

/** @param {string} name Of a line of the account, a figure or a metric. */
function isUnmeasured(name) {
  return data.unmeasured.includes(name);
}
