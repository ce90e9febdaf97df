//! The automaton against the definition of each operator.

use std::collections::BTreeSet;

use fastrand::Rng;
use mwu_grammar::Pattern;

const TAGS: [&str; 3] = ["JJ", "NN", "NNP"];
/// Each item, and the slots that it takes: an index into `TAGS`, or 3 for a gap.
const ITEMS: [(&str, &[usize]); 8] = [
    ("ADJ", &[0]),
    ("NOUN", &[1, 2]),
    ("/'NNP'", &[2]),
    ("NOUN&!PROPN", &[1]),
    (".", &[0, 1, 2]),
    ("_", &[3]),
    ("!ADJ", &[1, 2, 3]),
    ("!(/N*|_)", &[0]),
];
const LONGEST: usize = 5;
const REPEATS: [(&str, usize, usize); 7] = [
    ("?", 0, 1),
    ("*", 0, LONGEST),
    ("+", 1, LONGEST),
    ("{2}", 2, 2),
    ("{,2}", 0, 2),
    ("{1,2}", 1, 2),
    ("{2,}", 2, LONGEST),
];

/// All the units of up to `LONGEST` slots that a pattern matches.
type Units = BTreeSet<Vec<usize>>;

fn concatenated(heads: &Units, tails: &Units) -> Units {
    let extend = |head| {
        tails.iter().filter(move |tail| Vec::len(head) + tail.len() <= LONGEST).map(move |tail| (head, tail))
    };
    heads.iter().flat_map(extend).map(|(head, tail)| [head.as_slice(), tail].concat()).collect()
}

fn random(rng: &mut Rng, depth: usize) -> (String, Units) {
    if depth == 0 || rng.u8(..6) == 0 {
        let (text, slots) = rng.choice(ITEMS).unwrap();
        return (text.to_owned(), slots.iter().map(|&slot| vec![slot]).collect());
    }
    let (text, units) = random(rng, depth - 1);
    if rng.u8(..3) == 0 {
        let (sign, min, max) = rng.choice(REPEATS).unwrap();
        let powers =
            std::iter::successors(Some(Units::from([vec![]])), |power| Some(concatenated(power, &units)));
        return (format!("({text}{sign})"), powers.take(max + 1).skip(min).flatten().collect());
    }
    let (other_text, others) = random(rng, depth - 1);
    if rng.bool() {
        (format!("({text}|{other_text})"), &units | &others)
    } else {
        (format!("({text} {other_text})"), concatenated(&units, &others))
    }
}

#[test]
fn the_matcher_accepts_exactly_the_units_of_a_pattern() {
    let classes = crate::detect(&TAGS.join(" "), None).unwrap();
    let at_most_one = Units::from([vec![], vec![0], vec![1], vec![2], vec![3]]);
    let all = (1..LONGEST).fold(at_most_one.clone(), |units, _| concatenated(&units, &at_most_one));
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let (text, expected) = random(&mut rng, 4);
        let matcher = Pattern::parse(&text).unwrap().bind(&TAGS, &classes).unwrap();
        for unit in &all {
            let slots = unit.iter().map(|&slot| (slot < TAGS.len()).then_some(slot));
            assert_eq!(matcher.matches(slots), expected.contains(unit), "{text} on {unit:?}");
        }
    }
}
