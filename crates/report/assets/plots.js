// The shown units by length and by frequency. A bar is also a filter.

const FREQUENCIES = [[1, 1], [2, 2], [3, 3], [4, 5], [6, 10], [11, 30], [31, 100], [101, Infinity]];
const TALLEST_BAR = 30;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** Each band has a `label`, a `name`, a test `holds`, and the `fields` of the filters that select it. */
function barPlot(id, bands, onFilter) {
  const isChosen = ({ fields }) => Object.entries(fields).every(([field, value]) => byId(field).value === String(value));
  const buttons = bands.map((band) => {
    const button = element("button");
    button.onclick = () => {
      const wasChosen = isChosen(band);
      for (const [field, value] of Object.entries(band.fields)) byId(field).value = wasChosen ? "" : value;
      onFilter();
    };
    return button;
  });
  byId(id).append(...buttons);
  return (units) => {
    const counts = bands.map(({ holds }) => units.filter(holds).length);
    const most = Math.max(1, ...counts);
    bands.forEach((band, at) => {
      const [count, button] = [counts[at], buttons[at]];
      const bar = element("i", { style: `height: ${Math.ceil((TALLEST_BAR * count) / most)}px` });
      button.replaceChildren(element("span", { class: "column" }, count ? compact(count) : "", bar), band.label);
      button.title = button.ariaLabel = `${band.name}: ${counted(count, "unit")}`;
      button.ariaPressed = isChosen(band);
    });
  };
}

function frequencyBand([least, most]) {
  const isOpen = most === Infinity;
  const label = isOpen ? `${least}+` : least === most ? `${least}` : `${least}–${most}`;
  const holds = ({ freq }) => freq >= least && freq <= most;
  return { label, name: `Frequency ${label}`, holds, fields: { least, most: isOpen ? "" : most } };
}

function lengthBand(length) {
  return { label: lengthLabel(length), name: lengthName(length), holds: (unit) => lengthClass(unit) === length, fields: { length } };
}

/** Returns a function that draws both plots for some of `units`. */
function overviewPlots(units, lengths, onFilter) {
  const frequencies = FREQUENCIES.map(frequencyBand).filter(({ holds }) => units.some(holds));
  const plots = [barPlot("by-length", lengths.map(lengthBand), onFilter), barPlot("by-freq", frequencies, onFilter)];
  return (shown) => plots.forEach((draw) => draw(shown));
}
