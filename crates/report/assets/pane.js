// The selected unit: its words, examples, spread and measures.

const CATEGORIES = {
  "VPC.full": "verb and particle",
  "LVC.full": "light verb and noun",
  IRV: "reflexive verb",
  IAV: "verb and preposition",
  VID: "verbal idiom",
};

const chip = (text, count) => element("li", {}, element("bdi", {}, visible(text)), " ", element("small", {}, whole(count)));

function showWords(unit, { lang }) {
  const word = (text, at) => element("span", {}, wordNode(text), element("small", {}, text === null ? "" : visible(unit.tags[at] ?? "")));
  Object.assign(byId("words"), { lang, dir: directionOf(spaced(unit.unit)) });
  byId("words").replaceChildren(...headwords(unit).map(word));
}

/** A line is cut to fit, and opens to show its whole sentence and the whole name of its document. */
function exampleLine([name, left, node, right, ...values]) {
  const fields = values.filter(Boolean).join(" · ");
  // Every second piece of a split occurrence is a filler.
  const piece = (text, at) => (at % 2 ? element("span", { class: "filler" }, visible(text)) : visible(text));
  const part = (kind, text) => element("span", { class: kind }, element("span", {}, ...[text].flat().map(piece)));
  const source = element("span", { class: "document", title: visible(name) }, element("bdi"));
  const line = element("div", { class: "line", role: "button", tabindex: 0 }, part("left", left), part("node", node), part("right", right), source);
  const open = (isOpen) => {
    line.ariaExpanded = isOpen;
    source.firstChild.textContent = visible(isOpen ? [fields, name].filter(Boolean).join(" · ") : fields || name.replace(/^.*[/\\](?=.)/s, ""));
  };
  const toggle = () => open(line.ariaExpanded !== "true");
  // A click that ends a selection is for copying.
  line.onclick = () => getSelection().isCollapsed && toggle();
  line.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  };
  open(false);
  return line;
}

/** With more values than this, a field gets narrow upright bars, and only its ends have labels. */
const MOST_LABELLED = 16;

/** A unit's frequency for each million words, under each value of one field. */
function facetPlot([name, values], counts) {
  const rates = values.map(([, words], at) => (1e6 * counts[at]) / words);
  const most = Math.max(...rates) || 1;
  const label = (at) => visible(values[at][0]) || "(none)";
  const rate = (at) => rates[at].toLocaleString("en", { maximumSignificantDigits: 3 });
  const title = (at) => `${label(at)}: ${rate(at)} per million, ${counted(counts[at], "occurrence")}`;
  const size = (at) => `${counts[at] && Math.max(2, (100 * rates[at]) / most)}%`;
  const heading = element("h3", {}, "By ", element("bdi", {}, visible(name)), " ", element("small", {}, "per million words"));
  if (values.length <= MOST_LABELLED) {
    const row = (_, at) => [
      element("bdi", { title: label(at) }, label(at)),
      element("span", { title: title(at) }, element("i", { style: `width: ${size(at)}` })),
      element("span", { class: "value" }, rate(at), " ", element("small", {}, `(${whole(counts[at])})`)),
    ];
    return element("section", {}, heading, element("div", { class: "facet" }, ...values.flatMap(row)));
  }
  const bars = values.map((_, at) => element("span", { title: title(at) }, element("i", { style: `height: ${size(at)}` })));
  const peak = title(rates.indexOf(Math.max(...rates)));
  const ends = [label(0), `most in ${peak}`, label(values.length - 1)].map((text) => element("bdi", {}, text));
  return element("section", {}, heading, element("div", { class: "series", role: "img", "aria-label": `most in ${peak}` }, ...bars), element("p", { class: "axis" }, ...ends));
}

function showEvidence(unit, { about, evidenceOf, lang }) {
  const [freq, spread, byValue, lines] = evidenceOf(unit);
  byId("facets").replaceChildren(...byValue.map((counts, at) => facetPlot(about.facets[at], counts)));
  Object.assign(byId("examples"), { lang, dir: directionOf(spaced(unit.unit)) });
  fillSection("examples", lines.map(exampleLine));
  byId("sample").textContent = lines.length < freq ? `${lines.length} of ${whole(freq)}` : `all ${freq}`;

  const most = Math.max(1, ...spread);
  const bar = (count) => element("i", { style: `height: ${count && Math.max(5, (100 * count) / most)}%`, title: counted(count, "occurrence") });
  const reach = `in ${spread.filter(Boolean).length} of ${spread.length} equal parts; the tallest bar is ${counted(most, "occurrence")}`;
  fillSection("spread", spread.map(bar));
  byId("spread").ariaLabel = byId("reach").textContent = reach;
}

function showMeasures(unit, { columns }) {
  const measure = ({ id, name, format, meaning }) => [
    element("dt", {}, name),
    element("dd", { class: "value" }, format(unit[id])),
    element("dd", { class: "quiet" }, meaning),
  ];
  fillSection("measures", columns.filter(({ id, meaning }) => meaning && (unit[id] ?? null) !== null).flatMap(measure));
}

function showUnit(unit, report) {
  showWords(unit, report);
  byId("unlisted").hidden = Boolean(unit.rank);
  // These columns read "you (12), tea (3)".
  const chips = (cell) => [...(cell ?? "").matchAll(/(.+?) \((\d+)\)(?:, |$)/gs)].map(([, words, count]) => chip(words, Number(count)));
  fillSection("fillers", chips(unit.fillers));
  fillSection("forms", unit.forms === `${spaced(unit.unit)} (${unit.freq})` ? [] : chips(unit.forms));
  const others = report.about.method === "helas" ? report.units.filter((other) => other.key === unit.key && other !== unit) : [];
  fillSection("taggings", others.map((other) => chip(spaced(other.tags), other.freq)));
  showEvidence(unit, report);
  showMeasures(unit, report);
}

function showVerdict(unit, decision, conflict) {
  const facts = [unit.rank && `Rank ${whole(unit.rank)}`, unit.kind, CATEGORIES[unit.category], VERDICTS[decision].toLowerCase(), unit.lexicon && `${unit.lexicon} in the lexicon`];
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  byId("dispute").hidden = !conflict;
  byId("dispute").textContent = conflict ? `${disputed(decision, conflict)}. Accept, reject or clear it to settle that.` : "";
  for (const id of ["accept", "reject"]) byId(id).ariaPressed = decision === id;
}
