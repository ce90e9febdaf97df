// What each column is called, how wide it is in pixels, and what it means. The table has them in this order.

const fixed = (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).format;
const threeDecimals = fixed(3);
const significant = (number) => (number !== 0 && Math.abs(number) < 0.1 ? number.toExponential(2) : threeDecimals(number));

const SCORES = {
  ranked: "Shape, association, spread and independence in one figure",
  helas: "The Mutual Expectations of words and tags, weighed by α",
  affinity: "The log-likelihood of the weakest bond between two words",
};

/** A column of numbers has a `format`; one with a `meaning` is among the measures of the pane. */
function columnsOf({ method, columns, tagged }) {
  const isAffinity = method === "affinity";
  const known = {
    decision: { label: "✓", name: "Decision", width: 40 },
    rank: { label: "#", name: "Rank", width: 58, format: whole },
    unit: { label: "Unit", width: 196 },
    freq: { label: "Freq.", name: "Frequency", width: 62, format: whole, meaning: isAffinity ? "How often it is a whole run of bonded words" : `How often it occurs${columns.includes("forms") ? ", in any form" : ""}` },
    score: { label: "Score", width: 68, format: isAffinity ? fixed(1) : significant, meaning: SCORES[method] },
    kind: { label: "Kind", width: 96 },
    category: { label: "Category", width: 84 },
    tags: { label: "Tags", width: 100 },
    length: { label: "Words", width: 66, format: whole },
    documents: { label: "Docs", name: "Documents", width: 62, format: whole, meaning: "How many documents hold it" },
    keyness: { label: "Keyness", width: 82, format: fixed(1), meaning: "How many times commoner it is here than in the reference" },
    reference_freq: { label: "Ref. freq.", name: "In the reference", width: 86, format: whole, meaning: "How often it occurs in the reference corpus" },
    npmi: { label: "NPMI", width: 64, format: fixed(2), meaning: "How tightly its parts bind: 0 by chance, 1 if never apart" },
    log_likelihood: { label: "G²", name: "Log-likelihood", width: 78, format: fixed(1), meaning: "Evidence against chance; above 10.8, p < 0.001" },
    t_score: { label: "t-score", width: 74, format: fixed(2), meaning: "Confidence in the association; favours common units" },
    log_dice: { label: "logDice", width: 78, format: fixed(2), meaning: "Association, whatever the corpus’s size; at most 14" },
    me_words: { label: "ME words", width: 90, format: significant, meaning: "Mutual Expectation: how well the other words predict each one" },
    me_tags: { label: "ME tags", width: 84, format: significant, meaning: "The same for its tags, under any words" },
    forms: { label: "Forms", width: 300 },
    fillers: { label: "Fillers", width: 220 },
    spelling: { label: "Spelling", width: 190 },
    lexicon: { label: "Lexicon", width: 84 },
  };
  const present = new Set(["decision", "rank", "length", ...columns]);
  if (!tagged) present.delete("tags");
  return [...new Set([...Object.keys(known), ...columns])]
    .filter((id) => present.has(id))
    .map((id) => ({ id, name: known[id]?.label ?? id, label: id, width: 100, ...known[id] }));
}
