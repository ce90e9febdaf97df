//! Whatever the bytes, each reader gives an error or a result.

use fastrand::Rng;
use mwu_corpus::{Format, ReadOptions};

use crate::formats::{CODECS, compress, writings};
use crate::raw_text::transcribe;

const SPLINTERS: [&str; 24] = [
    "\t",
    "\n",
    "\r",
    " ",
    "/",
    "_",
    "<",
    ">",
    "<doc id=",
    "\"",
    "&amp;",
    "#",
    "# newdoc",
    "# global.columns = FORM",
    "{",
    "}",
    "[",
    "]",
    "\\u0000",
    "中文。",
    "\u{feff}",
    "\u{301}\u{ad}",
    "\u{2029}",
    "1.",
];

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    for _ in 0..random.usize(1..12) {
        let at = random.usize(..=bytes.len());
        let end = bytes.len().min(at + random.usize(..6));
        match random.u8(..30) {
            0 => bytes.truncate(at),
            1 => drop(bytes.splice(at..end, [random.u8(..)])),
            _ => drop(bytes.splice(at..end, SPLINTERS[random.usize(..SPLINTERS.len())].bytes())),
        }
    }
}

#[test]
fn damaged_and_random_bytes_never_panic() {
    let (writings, random, mut outcomes) = (writings(), &mut Rng::with_seed(4), [0, 0]);
    for _ in 0..1500 {
        let mut bytes = match random.u8(..10) {
            0 => (0..random.usize(..200)).map(|_| random.u8(..)).collect(),
            1 => compress(CODECS[random.usize(..4)], writings[0].1.as_bytes()),
            2 => Vec::new(),
            _ => writings[random.usize(..writings.len())].1.clone().into_bytes(),
        };
        damage(&mut bytes, random);
        for format in <Format as strum::VariantArray>::VARIANTS.iter().copied().map(Some).chain([None]) {
            let result =
                transcribe(&bytes, ReadOptions { format, skip_errors: random.bool(), ..Default::default() });
            assert!(result.as_ref().err().is_none_or(|error| error.to_string().starts_with("input")));
            outcomes[usize::from(result.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 2000), "{outcomes:?}");
}
