// The page in Chromium and Firefox, as a file and served, at 1024 × 768 and in both themes.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { after, before, describe, test } = require("node:test");
const { BROWSERS, Reader, earl, launch, serve } = require("./support.cjs");
const scenarios = require("./scenarios.cjs");

const folder = mkdtempSync(`${tmpdir()}/earl-page-`);
const traces = {
  stencil: "examples/stencil",
  fileio: "tests/fixtures/fileio",
  ring: `${folder}/ring`,
};
for (const line of earl(
  "run",
  "tests/page/traces.lua",
  "examples/stencil",
  "--",
  folder,
  scenarios.HOSTILE,
)
  .trim()
  .split("\n"))
  traces[line.split("\t")[0]] = line.split("\t")[1];
execFileSync(`${process.env.EARL_BUILD}/bench/make_trace`, [traces.ring, "8", "2000"]);

const [urls, servers] = [new Map(), []];

async function makePage(trace, isServed) {
  const file = `${folder}/${trace}.html`;
  if (!isServed) return (earl("analyze", traces[trace], "-o", file), `file://${file}`);
  const server = await serve(traces[trace]);
  servers.push(server);
  return server.url;
}

function urlOf(trace, isServed) {
  const key = `${trace} ${isServed}`;
  if (!urls.has(key)) urls.set(key, makePage(trace, isServed));
  return urls.get(key);
}

after(async () => {
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(folder, { recursive: true });
});

function testIn(name, index) {
  describe(name, { concurrency: 1 }, () => {
    let browser, reader;
    const requests = [];
    before(async () => {
      browser = await launch(name);
      reader = new Reader(await browser.newPage());
      reader.page.on("request", (request) => requests.push(request.url()));
    });
    after(() => browser.close());

    scenarios.list.forEach(({ title, trace, only, everyTheme, run }, number) => {
      for (const form of only ? [only] : ["file", "served"]) {
        const isServed = form === "served";
        const usual = (index + number + isServed) % 2 ? "dark" : "light";
        for (const theme of everyTheme ? ["light", "dark"] : [usual])
          test(`${title} (${form}, ${theme})`, { timeout: 60000 }, async () => {
            const url = await urlOf(trace, isServed);
            requests.length = reader.problems.length = 0;
            await reader.open(url, theme);
            await run(reader, isServed, traces[trace]);
            assert.deepEqual(reader.problems, []);
            const own = isServed ? `${new URL(url).origin}/` : url;
            assert.deepEqual(
              requests.filter((it) => !it.startsWith(own) && !/^(data|about):/.test(it)),
              [],
            );
          });
      }
    });
  });
}

describe("the page", { concurrency: true }, () => Object.keys(BROWSERS).forEach(testIn));
