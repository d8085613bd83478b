// Puts the page together.
"use strict";

function main() {
  const { dataset } = document.documentElement;
  const trees = new Trees();
  const timeline = data.timeline && new Timeline(data.timeline);
  /** @param {Step} step */
  const visit = ({ from, to }) => {
    timeline?.reset();
    timeline?.visit(from, to);
  };
  const charts = {
    timeline,
    matrix: data.matrix && new MatrixChart(data.matrix),
    iterations: data.iterations && new IterationChart(data.iterations, visit),
  };
  for (const [id, chart] of Object.entries(charts)) byId(id).hidden = !chart;
  for (const link of document.querySelectorAll("a")) link.hidden = byId(link.hash.slice(1)).hidden;
  showRun();
  showBreakdown();
  showFigures();
  showFindings(trees, timeline);

  const draw = () => Object.values(charts).forEach((chart) => chart?.draw());
  /** @param {boolean} isDark */
  const setTheme = (isDark) => {
    dataset.theme = isDark ? "dark" : "light";
    draw();
  };
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.addEventListener("change", () => setTheme(preference.matches));
  byId("theme").addEventListener("click", () => setTheme(dataset.theme !== "dark"));
  addEventListener("resize", draw);
  setTheme(preference.matches);

  // Start-up often takes half of a short run, so the timeline opens on what follows it.
  const [from, to] = ["efficiency_from", "efficiency_to"].map((name) =>
    data.figures.find((figure) => figure.name === name),
  );
  if (from && to && from.value < to.value) timeline?.show(from.value, to.value);
}

main();
