// The panel below the timeline. It follows the view's "object", or else its "range", or else shows
// the longest instance of its "finding".
"use strict";

class DetailsPanel {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.element = byId("details");
    this.asker = new Asker(this.element);
    /** Whether the next object is to be brought into sight. */
    this.isTravelling = false;
    view.watch(["object", "range", "finding", "run", ...CHANGE_KEYS], () => this.follow());
  }

  /**
   * Selects an object, and goes there.
   * @param {string} object
   */
  visit(object) {
    this.isTravelling = true;
    if (object === view.text("object")) this.follow();
    else view.step({ object, range: null });
  }

  /**
   * @param {Details | undefined} chosen
   * @param {Hop[]} hops
   * @param {Content[]} contents
   */
  show(chosen, hops, ...contents) {
    fill(this.element, ...contents);
    Object.assign(this.timeline.marks, { chosen, hops });
    this.timeline.draw();
  }

  follow() {
    const { source } = this.timeline;
    const [object, [from, to], loss] = [view.text("object"), view.numbers("range"), chosenLoss()];
    const { isTravelling } = this;
    this.isTravelling = false;
    this.asker.cancel();
    Object.assign(this.timeline.marks, { chosen: undefined, hops: [] });
    if (object)
      this.asker.run(
        (signal) => source.details(object, signal),
        (details) => this.showObject(object, details, isTravelling),
      );
    else if (from < to)
      this.asker.run(
        (signal) => source.range(from, to, signal),
        (range) => this.showRange(from, to, range),
      );
    else if (loss?.instance && !isPredicted()) this.showInstance(loss, loss.instance);
    else this.show(undefined, []);
  }

  /**
   * @param {Loss} loss
   * @param {Instance} instance
   */
  showInstance({ title, node }, instance) {
    this.show(
      undefined,
      instance.hops,
      make(
        "h3",
        "The longest instance ",
        make(
          "span",
          `of ${title}${node === null || instance.elsewhere ? "" : " in the finding's call path"}, and what led to it`,
        ),
      ),
      instance.elsewhere &&
        node !== null &&
        make(
          "p.faint",
          "It lies elsewhere than the finding's call path, as no single wait lies in ",
          showNode(node),
        ),
      ...this.chain(instance),
    );
  }

  /**
   * @param {string | undefined} object
   * @param {string} text
   */
  link(object, text) {
    return object ? button("link", () => this.visit(object), text) : text;
  }

  /** @param {Hop} hop */
  hop({ title, inferred, label, place, location, row, from, to, cause }) {
    const wait = this.link(`wait.${location}.${row}`, `waits ${seconds(to - from)}`);
    const item = make(
      "li",
      make("b", label),
      " ",
      wait,
      ` (${title}${inferred ? ", inferred" : ""}) in `,
      showPlace(place),
    );
    if (!cause) return item;
    item.append(" for ", make("b", cause.label));
    if (cause.delayed)
      item.append(
        `, which spent ${seconds(cause.work)} against ${seconds(cause.waiter_work)} in `,
        showPlace(cause.delayed),
      );
    if (cause.waited > 0)
      item.append(`, ${cause.delayed ? "and" : "which"} waited ${seconds(cause.waited)} itself`);
    return item;
  }

  /**
   * @param {Chain} chain
   * @returns {Content[]}
   */
  chain({ hops, skipped, origin }) {
    return [
      make("ol", ...hops.map((hop) => this.hop(hop))),
      skipped > 0 && make("p.faint", `${plural(skipped, "wait")} before the last are left out.`),
      origin?.delayed &&
        make(
          "p",
          make("b", "Origin: "),
          showPlace(origin.delayed),
          `, which holds up ${origin.label}`,
        ),
    ];
  }

  /** @param {Member} member */
  member({ name, text, object, seconds: time, number }) {
    const value =
      time === undefined ? (text ?? number?.toLocaleString("en") ?? "unknown") : seconds(time);
    return make("div", make("dt", name.replaceAll("_", " ")), make("dd", this.link(object, value)));
  }

  /**
   * @param {string} object
   * @param {Details} details
   * @param {boolean} isTravelling
   */
  showObject(object, details, isTravelling) {
    const { timeline } = this;
    const {
      title,
      label,
      place,
      from,
      to,
      members,
      records = [],
      hops = [],
      skipped = 0,
    } = details;
    const lanes = [details, ...hops, ...hops.flatMap(({ cause }) => cause ?? [])];
    const there = () => ({
      ...timeline.around(spanOf([details, ...hops])),
      ...timeline.aroundLanes(lanes.map(({ location }) => location)),
    });
    if (isTravelling) view.adjust(there());
    const isVisit = object.startsWith("visit");
    const when = `${to > from ? `${seconds(to - from)} from` : "at"} ${instant(from, (to - from) / 100 || timeOf(1))}`;
    this.show(
      details,
      hops,
      make(
        "div.toolbar",
        make("p", make("b", shorten(title, 300)), ` on ${label}, ${when}`),
        button("", () => view.step(there()), "Zoom to it"),
        isVisit && place && button("", () => view.step({ find: title }), "Find its like"),
        isVisit && place && data.served && whatIfButton(place.callpath),
      ),
      place && make("p", showPlace(place)),
      make("dl", ...[...members, ...records].map((member) => this.member(member))),
      details.has_more_records && make("p.faint", "It holds further records."),
      ...(hops.length ? this.chain({ hops, skipped, origin: details.origin }) : []),
      !data.served &&
        make(
          "p.faint.small",
          make("code", "earl view"),
          " adds its records, its links and its causes.",
        ),
    );
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {RangeData} range
   */
  showRange(from, to, { visits, samples, waits }) {
    const MOST = 12;
    /** @type {(profile: Profile | undefined, heads: string[], cells: (row: ProfileRow) => string[]) => Content} */
    const profile = (regions, heads, cells) =>
      !!regions?.count &&
      make(
        "div",
        table(
          heads,
          regions.rows.slice(0, MOST).map((row) => {
            const find = button(
              "link",
              () => view.step({ find: row.region }),
              shorten(row.region, 60),
            );
            return [find, ...cells(row)];
          }),
        ),
        regions.count > MOST &&
          make("p.faint.small", `and ${plural(regions.count - MOST, "more region")}`),
      );
    const kinds = waits
      .toSorted((a, b) => b.seconds - a.seconds)
      .map((sum) => [this.link(sum.longest, sum.title), count(sum.count), seconds(sum.seconds)]);
    this.show(
      undefined,
      [],
      make(
        "div.toolbar",
        make(
          "p",
          make("b", seconds(to - from)),
          ` from ${instant(from, (to - from) / 100)}, on all locations together`,
        ),
        button("", () => view.step(this.timeline.window(from, to)), "Zoom to it"),
      ),
      make(
        "div.columns",
        profile(visits, ["Region", "visits", "inclusive", "exclusive"], (row) => [
          count(row.visits ?? 0),
          seconds(row.inclusive),
          seconds(row.exclusive),
        ]),
        profile(samples, ["Samples", "inclusive", "exclusive"], (row) => [
          count(row.inclusive),
          count(row.exclusive),
        ]),
        kinds.length
          ? table(["Waits (click for the longest)", "count", "time"], kinds)
          : make("p.faint", noWaiting()),
      ),
    );
  }
}

/** @param {{from: number, to: number}[]} spans */
function spanOf(spans) {
  return {
    from: Math.min(...spans.map(({ from }) => from)),
    to: Math.max(...spans.map(({ to }) => to)),
  };
}
