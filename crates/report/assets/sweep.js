// The α sweep, as two tables whose cells are shaded by their values.

function fillMatrix(id, corner, heads, rows) {
  const head = element("tr", {}, ...[corner, ...heads].map((text) => element("th", { scope: "col" }, text)));
  const cell = ([text, share]) => element("td", { style: `--share: ${(100 * share).toFixed(1)}%` }, text);
  const row = ([name, cells]) => element("tr", {}, element("th", { scope: "row" }, name), ...cells.map(cell));
  byId(id).append(element("thead", {}, head), element("tbody", {}, ...rows.map(row)));
}

function offerSweep({ alphas, units, by_length: lengths, identical_ratios: ratios }) {
  const series = [...lengths.map((band) => band.units), units];
  const counts = (at) => series.map((column) => [whole(column[at]), column[at] / Math.max(1, ...column)]);
  fillMatrix("sweep-lengths", "α", [...lengths.map((band) => `${band.least} words`), "All"], alphas.map((alpha, at) => [alpha, counts(at)]));
  // A ratio has no upper bound, so the shade is the share of the two lists' units that both have.
  const shaded = (ratio) => (ratio === null ? ["=", 1] : [ratio.toFixed(2), ratio / (1 + ratio)]);
  fillMatrix("sweep-ratios", "α", alphas, alphas.map((alpha, at) => [alpha, ratios[at].map(shaded)]));
  byId("show-sweep").hidden = false;
  byId("show-sweep").onclick = () => byId("sweep").showModal();
}
