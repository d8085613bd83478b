// Starts browsers and `earl view`, and acts on a page as a reader would.
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { createInterface } = require("node:readline");
const puppeteer = require("puppeteer-core");

const EARL = `${process.env.EARL_BUILD}/earl`;

function earl(...words) {
  return execFileSync(EARL, [...words, "--quiet"], { encoding: "utf8", maxBuffer: 1 << 28 });
}

// Resolves to the server's address, and a function that stops it.
async function serve(...words) {
  const child = spawn(EARL, ["view", "--quiet", ...words], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  for await (const url of createInterface(child.stdout))
    return { url, stop: () => (child.kill(), ended) };
  throw new Error("earl view printed no address");
}

// Neither browser may look up a name or use a proxy, so they reach only the test's own server.
const BROWSERS = {
  chromium: {
    browser: "chrome",
    pipe: true,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid() ? [] : ["--no-sandbox"]), // It will not start as root otherwise.
    ],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  },
  "firefox-esr": {
    browser: "firefox",
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.proxy.type": 0,
      "network.connectivity-service.enabled": false,
      "network.captive-portal-service.enabled": false,
    },
  },
};

function launch(name) {
  const executablePath = execFileSync("sh", ["-c", `command -v ${name}`], {
    encoding: "utf8",
  }).trim();
  const defaultViewport = { width: 1024, height: 768 };
  return puppeteer.launch({ ...BROWSERS[name], executablePath, defaultViewport });
}

class Reader {
  constructor(page) {
    this.page = page;
    this.problems = [];
    page.on("pageerror", (error) => this.problems.push(error.stack ?? String(error)));
    page.on("console", (message) => this.problems.push(message.text()));
  }

  async open(url, theme) {
    await this.page.goto("about:blank");
    await this.page.goto(url);
    if (theme && (await this.eval(() => document.documentElement.dataset.theme)) !== theme)
      await this.eval(() => document.getElementById("theme").click());
    await this.settle();
  }

  eval(...call) {
    return this.page.evaluate(...call);
  }

  // Waits until the page has all its answers.
  settle() {
    return this.eval(async () => {
      do await new Promise(requestAnimationFrame);
      while (document.querySelector("[aria-busy=true]"));
    });
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((element) => element.textContent));
  }

  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  // Clicks the first element that matches and holds `text`.
  async click(selector, text = "", part = 0.5) {
    const point = await this.eval(
      (selector, text, part) => {
        const element = [...document.querySelectorAll(selector)].find((it) =>
          it.textContent.includes(text),
        );
        if (!element) throw new Error(`there is no ${selector} with "${text}"`);
        element.scrollIntoView({ block: "center" });
        const box = element.getBoundingClientRect();
        return [box.x + box.width * part, box.y + box.height / 2];
      },
      selector,
      text,
      part,
    );
    await this.page.mouse.click(...point);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  async type(selector, text) {
    await this.page.$eval(selector, (input) => (input.focus(), input.select()));
    await this.page.keyboard.type(text);
    await this.settle();
  }

  // Where the timeline has a time on a location: `part` of the way down its lane, or in a row of its
  // call stack. Without a time, it is the lane's name.
  point(time, location, { part = 0.2, row } = {}) {
    return this.eval(
      (time, location, part, row) => {
        document.getElementById("timeline").scrollIntoView();
        const { layout, canvas } = timeline;
        const [top, height] = row === null ? layout.band(location) : layout.rowBand(location, row);
        const box = canvas.getBoundingClientRect();
        return [box.x + (time === null ? 20 : layout.x(time)), box.y + top + part * height];
      },
      time,
      location,
      part,
      row ?? null,
    );
  }

  async clickAt(...place) {
    await this.page.mouse.click(...(await this.point(...place)));
    await this.settle();
  }

  async tipAt(...place) {
    await this.page.mouse.move(...(await this.point(...place)));
    return this.page.$eval("#tip", (tip) => (tip.hidden ? "" : tip.textContent));
  }

  async drag(from, to, location) {
    const { mouse } = this.page;
    await mouse.move(...(await this.point(from, location)));
    await mouse.down();
    await mouse.move(...(await this.point(to, location)), { steps: 2 });
    await mouse.up();
    await this.settle();
  }

  // The address, once the page has written it.
  address() {
    return this.eval(async () => {
      while (location.hash !== View.address(view.values)) await new Promise(requestAnimationFrame);
      return location.href;
    });
  }
}

module.exports = { BROWSERS, Reader, earl, launch, serve };
