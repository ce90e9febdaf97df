// Showing and matching numbers, and text in any script.

const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Myanmar}\p{sc=Khmer}]/u;
const STARTS_RIGHT_TO_LEFT = /^\P{L}*[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;
const STEERING = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const whole = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Characters that are invisible, or would reorder their neighbours, are shown as their codes. */
function visible(text) {
  const code = (c) => `‹U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;
  return text.replace(STEERING, code);
}

const directionOf = (text) => (STARTS_RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr");

/** Han characters are drawn differently in Chinese and Japanese, so the browser must be told which it is. */
function languageOf(sample) {
  const count = (pattern) => sample.match(pattern)?.length ?? 0;
  const [han, kana] = [count(/\p{sc=Han}/gu), count(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu)];
  if (5 * (han + kana) <= count(/\p{L}/gu)) return "";
  return 10 * kana < han ? "zh" : "ja";
}

/** Without case and accents, for searching. */
function folded(text) {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("’", "'");
  return plain.replace(/\s+/g, UNSPACED.test(plain) ? "" : " ");
}

/** Words with `_` for a gap, as they are typed. */
const spaced = (words) => words.map((word) => word ?? "_").join(" ");

const wordNode = (word) => (word === null ? element("span", { class: "gap", role: "img", "aria-label": "gap" }) : visible(word));

/** Words as they are read: without spaces in a script that has none. */
function phrase(words, lang) {
  const isJoined = (at) => at === 0 || (words[at - 1] && words[at] && UNSPACED.test(words[at - 1].at(-1) + words[at][0]));
  return element("bdi", { lang }, ...words.flatMap((word, at) => [isJoined(at) ? "" : " ", wordNode(word)]));
}
