// Puts the page together.
"use strict";

/** @param {TimelineData} lanes */
function makeTimeline(lanes) {
  const source = lanes.scene ? new Archive(lanes.scene) : new Server();
  const timeline = new Timeline(lanes, source);
  new Controls(timeline);
  new SearchBar(timeline, new DetailsPanel(timeline));
  if (source instanceof Server) new WhatIf(timeline, source);
  byId("whatif").hidden = !data.served || !data.total_time;
  byId("whatif-absent").hidden = data.served;
  return timeline;
}

function main() {
  const { dataset } = document.documentElement;
  const preference = matchMedia("(prefers-color-scheme: dark)");
  setTheme(preference.matches);

  new Trees();
  const charts = {
    timeline,
    matrix: data.matrix && new MatrixChart(data.matrix),
    iterations: data.iterations && new IterationChart(data.iterations, timeline),
  };
  for (const [id, chart] of Object.entries(charts)) byId(id).hidden = !chart;
  showSummary();
  showFindings(timeline);
  showAudits();
  for (const link of byId("parts").querySelectorAll("a")) {
    const part = link.hash.split("=")[1];
    link.hidden = byId(part).hidden;
    link.addEventListener("click", (event) => {
      event.preventDefault();
      view.step({ part });
    });
  }

  const draw = () => Object.values(charts).forEach((chart) => chart?.draw());
  /** @param {boolean} isDark */
  const changeTheme = (isDark) => {
    setTheme(isDark);
    draw();
  };
  preference.addEventListener("change", () => changeTheme(preference.matches));
  byId("theme").addEventListener("click", () => changeTheme(dataset.theme !== "dark"));
  addEventListener("resize", draw);
  draw();
  view.start();
}

const timeline = data.timeline && makeTimeline(data.timeline);
main();
