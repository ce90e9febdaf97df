// Loading decisions from a file, or from another review in this browser.

const SAMPLE_UNITS = 5;

/** Returns a function that shows or hides the notice of other reviews. */
function offerLoading(report, review, decisions, { onLoaded }) {
  const load = (entries, source, options) => {
    const { added, conflicts } = decisions.load(report.byUnit(entries), source, options);
    byId("loading").close();
    onLoaded(`Loaded ${counted(added, "new decision")}${conflicts ? ` and ${counted(conflicts, "conflict")}` : ""} from ${visible(source)}`);
  };
  const line = ({ id, title, records, decided, time }) => {
    const name = title ? `the review “${title}”` : "an earlier review";
    const known = decided.filter(({ words }) => report.keys.has(report.keyOf(words))).length;
    const date = new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    const facts = `${counted(decided.length, "decision")} of ${visible(name)}, ${date}; ${whole(known)} on units of this page`;
    const sample = decided.slice(0, SAMPLE_UNITS).flatMap(({ words, decision }) => [`${MARKS[decision]} `, phrase(words, report.lang), "\u2003"]);
    const button = onSingleClick(element("button", {}, "Load"), () => {
      review.set(`offer:${id}`, time);
      load(records, name, { isWholeFile: false });
    });
    return element("li", {}, element("span", {}, facts, element("small", {}, ...sample)), button);
  };
  // A review that was loaded is offered again once more has been decided in it.
  const isOpenOffer = ({ id, time, decided }) =>
    !["declined", time].includes(review.get(`offer:${id}`)) && decided.some(({ words, decision }) => decisions.of(report.keyOf(words)) !== decision);
  const showOffer = () => {
    const count = review.others().filter(isOpenOffer).reduce((sum, { decided }) => sum + decided.length, 0);
    byId("offer").hidden = count === 0;
    byId("offer-text").textContent = `This browser holds ${counted(count, "decision")} from another corpus, or from this one before it changed.`;
  };

  byId("load").onclick = byId("show-offer").onclick = () => {
    byId("file-problem").textContent = "";
    fillSection("reviews", review.others().map(line));
    byId("loading").showModal();
  };
  byId("decline-offer").onclick = () => {
    for (const { id } of review.others()) review.set(`offer:${id}`, "declined");
    showOffer();
  };
  byId("file").onchange = async () => {
    const [file] = byId("file").files;
    if (!file) return;
    try {
      load(readDecisions(await file.arrayBuffer()), file.name, { isWholeFile: true });
    } catch ({ message }) {
      byId("file-problem").textContent = visible(`Nothing was loaded from ${file.name}: ${message}`);
    }
    // The same file may be chosen again once it has been corrected.
    byId("file").value = "";
  };
  return showOffer;
}
