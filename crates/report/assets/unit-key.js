// The key by which two spellings are one unit, for words that come from a file or from another review.
// It must agree with `unit_key` of the crate mwu-lists, which gives the rows their keys.

const KEYED_WITHOUT_SPACES = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{323af}]/u;

const splitWords = (text) => text.split(/\p{White_Space}+/u).filter(Boolean);

function unitKey(words, keepsCase) {
  const normalised = (word) => {
    const composed = word.normalize("NFC").replaceAll("’", "'");
    return keepsCase ? composed : composed.toLowerCase();
  };
  const key = words.flatMap((word) => (word === null ? "\n" : splitWords(normalised(word)))).join(" ");
  return KEYED_WITHOUT_SPACES.test(key) ? key.replaceAll(" ", "") : key;
}
