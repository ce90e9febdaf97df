//! Made-up words from numbers.

const ONSETS: [&str; 32] = [
    "b", "c", "d", "f", "g", "h", "j", "k", "l", "m", "n", "p", "r", "s", "t", "v", "w", "z", "br", "ch",
    "cl", "cr", "dr", "fl", "gr", "pl", "pr", "sw", "sp", "st", "th", "tr",
];
const VOWELS: [&str; 8] = ["a", "e", "i", "o", "u", "ea", "ou", "ai"];
const CODAS: [&str; 8] = ["n", "t", "l", "m", "sk", "nd", "p", "rt"];

/// Appends a stem that no other number has. Smaller numbers have fewer syllables.
pub fn stem(number: u64, out: &mut Vec<u8>) {
    let mut rest = number;
    let mut take = |parts: &[&'static str]| {
        let part = parts[(rest % parts.len() as u64) as usize];
        rest /= parts.len() as u64;
        (part, rest)
    };
    let (coda, _) = take(&CODAS);
    loop {
        out.extend(take(&ONSETS).0.bytes());
        let (vowel, left) = take(&VOWELS);
        out.extend(vowel.bytes());
        if left == 0 {
            break;
        }
    }
    out.extend(coda.bytes());
}

/// A word for a planted unit. No stem, suffix or word of the grammar has a q.
pub fn reserved(number: u64) -> String {
    let mut word = b"qui".to_vec();
    stem(number, &mut word);
    word.into_iter().map(char::from).collect()
}
