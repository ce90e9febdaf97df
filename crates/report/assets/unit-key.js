// The key by which two spellings are one unit, for words that come from a file or from another review.
// It must agree with `unit_key` of the crate mwu-lists, which gives the rows their keys.

const KEYED_WITHOUT_SPACES = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{323af}]/u;

const splitWords = (text) => text.split(/\p{White_Space}+/u).filter(Boolean);

const LETTER_VARIANTS = /[ĲĳĿŀǄ-ǌǱ-ǳ\ufb00-\ufdff\ufe70-\uffef\u{1d400}-\u{1d7ff}]/gu;
const USUAL_MARKS = { "‐": "-", "‑": "-", "ʼ": "'", "׳": "'", "״": '"', "”": '"', "•": "·", "∙": "·", "‧": "·" };
const INVISIBLE = /(?!\u200b)(?=[\p{Cf}\p{Mn}])\p{Default_Ignorable_Code_Point}/gu;
const isWord = (text) => /[\p{L}\p{N}]/u.test(text);

function plainLetters(word) {
  const spellsWithJoiners = /[\u0600-\u0dff\ufb50-\ufefc]/.test(word);
  const isInner = (at) => [word.slice(0, at), word.slice(at)].every((side) => side.replace(INVISIBLE, ""));
  const plain = word
    .replace(INVISIBLE, (mark, at) => (spellsWithJoiners && "\u200c\u200d".includes(mark) && isInner(at) ? mark : ""))
    .replace(/./gu, (mark) => USUAL_MARKS[mark] ?? mark)
    .replace(LETTER_VARIANTS, (letter) => (letter.normalize("NFKC").includes(" ") ? letter : letter.normalize("NFKC")));
  return isWord(word) && isWord(plain) ? plain : word;
}

function unitKey(words, { keeps_case: keepsCase, folding }) {
  const normalised = (word) => {
    const composed = (folding.raw_text ? plainLetters(word) : word).normalize("NFC").replaceAll("’", "'");
    if (keepsCase) return composed;
    if (folding.dotless_i) return composed.toLocaleLowerCase("tr");
    return (folding.raw_text ? composed.replaceAll("İ", "i") : composed).toLowerCase();
  };
  const spaced = words.flatMap((word) => (word === null ? "\n" : splitWords(normalised(word)))).join(" ");
  const key = spaced.replace(/(\p{Alphabetic}['ʼ]) /gu, "$1");
  return KEYED_WITHOUT_SPACES.test(key) ? key.replaceAll(" ", "") : key;
}
