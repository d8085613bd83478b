// The audits of the devices, of energy, and of the measurement itself.
"use strict";

/** @typedef {Record<"total" | "busy" | "idle" | "computing" | "copying" | "in_collectives", number>} DeviceUse */
/** @typedef {{callpath: number, name: string, seconds: number}} AuditedPath */

/**
 * @typedef {object} Copies
 * @property {string} direction
 * @property {boolean} pageable
 * @property {number} count
 * @property {number} seconds
 * @property {number} sized
 * @property {number | null} bytes
 * @property {number | null} bandwidth
 */

/**
 * @typedef {object} GpuDetails
 * @property {number} overlapped
 * @property {number} exposed
 * @property {Record<string, number>} idle_by_host
 * @property {number} idle_after_launch
 * @property {(DeviceUse & {name: string})[]} devices The first few.
 * @property {AuditedPath[]} idle_callpaths
 * @property {Record<"count" | "prompt" | "queued" | "unknown" | "median_latency" | "longest_latency", number>} launches
 * @property {Copies[]} copies
 * @property {(AuditedPath & {count: number, gain_halved: number | null})[]} kernels
 */

/** @typedef {DeviceUse & GpuDetails} Gpu */
/** @typedef {{name: string, amount: number, seconds: number, mean: number}} MeterShare */
/** @typedef {MeterShare & {unit: string, level: boolean, location: number, regions?: MeterShare[], kernels?: MeterShare[]}} Meter */

/**
 * @typedef {object} Measurement
 * @property {{node: string, threads: number, runnable: number, running: number}} [oversubscription]
 * @property {{share: number, functions: {name: string, calls: number, seconds: number}[], filter: string | null}} [tiny_functions]
 */

/** @type {Record<string, string>} */
const AUDIT_WORDS = {
  computing: "computes",
  device_calls: "calls the device's runtime",
  synchronising: "synchronises with the device",
  communicating: "communicates",
  thread_runtime: "is in a threading runtime",
  io: "does I/O",
  elsewhere: "is in no region of the program",
  to_device: "To the device",
  to_host: "To the host",
  on_devices: "On or between devices",
  fill: "Fills",
  unknown: "Of unknown direction",
};

/**
 * @param {string} list
 * @param {AuditedPath} path
 * @param {number} whole
 * @param {Content[]} more
 */
function auditedEntry(list, { callpath, name, seconds: time }, whole, ...more) {
  const node = nodeOf(callpath);
  const where = node === null ? make("code", shorten(name, 50)) : showNode(node, 50);
  return slimEntry(
    `${list}.${callpath}`,
    "time",
    node,
    seconds(time),
    time / whole,
    where,
    ...more,
  );
}

/** @param {Gpu} gpu */
function showDeviceUse(gpu) {
  const kinds = /** @type {const} */ (["busy", "computing", "copying", "in_collectives"]).slice(
    0,
    gpu.in_collectives ? 4 : 3,
  );
  const { devices } = data.account;
  const uses = [
    ...(devices > 1 ? [{ ...gpu, name: `All ${count(devices)}` }] : []),
    ...gpu.devices,
  ];
  const { count: kernels, prompt, queued, unknown, median_latency, longest_latency } = gpu.launches;
  const launches = [
    plural(kernels, "kernel"),
    prompt &&
      `${count(prompt)} found an empty stream, with a median latency of ${seconds(median_latency)} (at most ${seconds(longest_latency)})`,
    queued && `${count(queued)} queued`,
    unknown &&
      `the trace does not tell the launch of ${unknown === kernels ? "any, so the latency is unknown" : count(unknown)}`,
  ];
  fill(
    byId("device-use"),
    make("h3", "Use ", make("span", `of ${seconds(gpu.total)} in all`)),
    table(
      ["", "busy", "kernels", "copies", "collectives"].slice(0, kinds.length + 1),
      uses.map((use) => [use.name, ...kinds.map((kind) => percent(use[kind] / use.total))]),
    ),
    devices > gpu.devices.length && make("p.faint.small", "The JSON has every device."),
    kernels > 0 && make("p", `${launches.filter(Boolean).join("; ")}.`),
  );
}

/** @param {Gpu} gpu */
function showDeviceIdling({ idle, total, idle_by_host, idle_callpaths, idle_after_launch }) {
  if (!idle) return;
  const states = Object.entries(idle_by_host)
    .filter(([, time]) => time > idle / 1000)
    .sort((a, b) => b[1] - a[1]);
  const paths = idle_callpaths.filter((path, i) => i < 5 && (!i || path.seconds >= idle / 50));
  fill(
    byId("device-idle"),
    make("h3", "Idle ", make("span", `for ${seconds(idle)} (${percent(idle / total)})`)),
    table(
      ["While the host", "time"],
      states.map(([state, time]) => [AUDIT_WORDS[state], seconds(time)]),
    ),
    idle_after_launch > idle / 10 &&
      make(
        "p",
        `For ${seconds(idle_after_launch)} of it, the next work had been launched already.`,
      ),
    paths.length > 0 && make("p.faint.small", "Where the host is meanwhile"),
    ...paths.map((path) => auditedEntry("idle", path, total)),
  );
}

/**
 * @param {string} change
 * @param {number | null} gain Null if it is not predicted.
 */
function gainChip(change, gain) {
  if (gain === null || gain < 0.0005 * data.trace.duration) return null;
  return make(
    "span.gain",
    `${change}: −${seconds(gain)} (${percent(gain / data.trace.duration)} of the run)`,
  );
}

/** @param {Gpu} gpu */
function showKernels({ kernels, total }) {
  const rows = kernels.slice(0, 6).map((kernel) => {
    const gain =
      kernel.gain_halved !== null &&
      (gainChip("If twice as fast", kernel.gain_halved) ??
        make("span.faint", "no gain if twice as fast"));
    return auditedEntry(
      "kernel",
      kernel,
      total,
      make("span", make("span.faint", `${plural(kernel.count, "call")} `), gain),
    );
  });
  if (rows.length) fill(byId("kernels"), make("h3", "Kernels"), ...rows);
}

/** @param {Gpu} gpu */
function showCopies({ copies, overlapped, exposed, in_collectives }) {
  const moving = overlapped + exposed;
  if (!moving) return;
  const rows = copies.map((kind) => [
    AUDIT_WORDS[kind.direction] + (kind.pageable ? ", pageable" : ""),
    count(kind.count),
    seconds(kind.seconds),
    kind.bytes === null
      ? "not recorded"
      : bytes(kind.bytes) + (kind.sized < kind.count ? ` in ${count(kind.sized)}` : ""),
    kind.bandwidth !== null && `${bytes(kind.bandwidth)}/s`,
  ]);
  fill(
    byId("copies"),
    make("h3", in_collectives ? "Copies and collectives" : "Copies"),
    rows.length > 0 && table(["", "copies", "time", "size", "bandwidth"], rows),
    make(
      "p",
      `Kernels hide ${percent(overlapped / moving)} of their ${seconds(moving)}; ${seconds(exposed)} are exposed.`,
    ),
  );
}

function showEnergy() {
  const tables = data.counters.map((counter) => {
    const { name, unit, level, location, kernels, regions = [] } = counter;
    const isInJoules = unit === (level ? "W" : "J");
    /** @type {(share: MeterShare, title: Content) => Content[]} */
    const row = ({ amount: sum, mean }, title) => [
      title,
      isInJoules ? quantity(sum, "J") : !level && quantity(sum, unit),
      isInJoules ? quantity(mean, "W") : quantity(mean, unit) + (level ? "" : "/s"),
    ];
    const shares = (kernels ?? regions)
      .slice(0, 3)
      .map((share) => row(share, make("code", shorten(share.name, 40))));
    return table(
      [`Location ${location}`, "amount", "mean"],
      [row(counter, make("b", shorten(name, 60))), ...shares],
    );
  });
  if (tables.length)
    fill(
      byId("energy"),
      make("h3", "Energy ", make("span", "shared among what ran between the readings")),
      ...tables,
    );
}

/** @param {Measurement} measurement */
function showMeasurement({ oversubscription: crowd, tiny_functions: tiny }) {
  const flushing = (data.account.host.measurement ?? 0) / data.account.host.total;
  /** @type {(...contents: Content[]) => HTMLElement} */
  const warning = (...contents) =>
    make("div.warning", make("b", "A bad measurement: "), ...contents);
  const first = tiny?.functions[0];
  fill(
    byId("measurement"),
    flushing > 0.01 &&
      warning(
        `Flushing its buffers takes ${percent(flushing)} of the threads' time, and the waits around the flushes are not the program's. Record again with larger buffers.`,
      ),
    crowd &&
      warning(
        `Of the ${crowd.threads} threads${crowd.node && ` on ${crowd.node}`}, ${crowd.runnable.toFixed(1)} are ready to run on average, `,
        `but no more than ${crowd.running} can be seen running at once. They probably share cores, so the times hold their turns. `,
        "Record again with a core for each, and check the binding.",
      ),
    first &&
      warning(
        `${percent(tiny.share)} of all calls go to tiny functions, such as `,
        make("code", shorten(first.name, 40)),
        ` (${count(first.calls)} calls of ${seconds(first.seconds / first.calls)}). Recording them inflates their callers' time. Record again without them.`,
        tiny.filter &&
          make(
            "details",
            make("summary", "The SCOREP_FILTERING_FILE that drops them"),
            make("pre", tiny.filter),
          ),
      ),
  );
}

function showAudits() {
  const { gpu, measurement } = data;
  byId("devices").hidden = !gpu?.total;
  if (gpu?.total)
    for (const show of [showDeviceUse, showDeviceIdling, showKernels, showCopies]) show(gpu);
  showEnergy();
  if (measurement) showMeasurement(measurement);
}
