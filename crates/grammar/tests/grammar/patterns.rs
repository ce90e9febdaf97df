use mwu_grammar::{Matcher, Pattern};

use crate::{assert_usage, detect, round_trip};

const BROWN: &str = "at cd in jj nn nns np pp$ ppss+ber rb rp vb md* (";

fn bind(pattern: &str, tags: &str) -> mwu_runtime::Result<Matcher> {
    Pattern::parse(pattern)?.bind(&tags.split(' ').collect::<Vec<_>>(), &detect(tags, None)?)
}

#[test]
fn patterns_match_whole_units() {
    for (pattern, kept, dropped) in [
        ("(ADJ|NOUN)+ NOUN", "jj nn,np np,jj nn nns", "nn,nn jj,at jj nn,jj _ nn"),
        ("noun&!propn{2}", "nn nns", "np nn,nn nn nn"),
        ("VERB _? PRT", "vb rp,vb _ rp", "vb at rp,vb in"),
        (". .", "at (", "at _"),
        ("no-numerals", "jj nn,in _ in", "cd nn,nn _ cd"),
        ("!(NUM|DET) NOUN", "jj nn", "at nn,cd nn"),
        ("piao", "jj nn,nn nn,rb vb", "vb rb,jj jj nn"),
        ("ART? Justeson-Katz", "at jj nn,nn in jj nn", "nn,jj in nn,nn rp nn,nn in nn in nn"),
        ("/NN* nn", "nns nn,nn nn", "np nn,nn nns,nn"),
        ("pp$ /\"ppss+ber\" '(' /md\\*", "pp$ ppss+ber ( md*", "pp$ ppss+ber ( vb"),
    ] {
        let matcher = round_trip(&bind(pattern, BROWN).unwrap());
        let matches =
            |unit: &str| matcher.matches(unit.split(' ').map(|tag| BROWN.split(' ').position(|t| t == tag)));
        assert!(kept.split(',').all(matches), "{pattern}");
        assert!(!dropped.split(',').any(matches), "{pattern}");
    }
}

#[test]
fn faults_name_the_place() {
    for (pattern, expected) in [
        ("", "character 1: expected a class"),
        ("ADJ |", "character 6: expected a class"),
        ("名词 (ADJ", "character 4: this `(` is never closed"),
        ("ADJ)", "character 4: this `)` closes nothing"),
        ("ADJ+*", "character 5: expected a class"),
        ("ADJ{3,2}", "character 4: write a count"),
        ("ADJ{0}", "character 4: write a count"),
        ("!piao", "character 2: ! and & apply to one word"),
        ("/ nn", "character 2: `/` needs a tag"),
        ("/\"nn", "character 2: a quote needs"),
        ("/ppss+ber", "character 6: put a space"),
    ] {
        assert_usage(Pattern::parse(pattern), expected);
    }
}

#[test]
fn names_are_checked_against_the_corpus() {
    assert_usage(bind("ADJ NUON", BROWN), "`NUON` is no tag of the corpus");
    assert_usage(bind("ADJ", "Ncms Afp"), "`tagset`");
    assert_usage(bind("ADJ", ""), "the corpus has none");
    assert!(bind("Afp /N*", "Ncms Afp").unwrap().matches([Some(1), Some(0)].into_iter()));
}

#[test]
fn patterns_have_limits_and_units_have_none() {
    assert_usage(Pattern::parse(&"(".repeat(4000)), "nests more than 32");
    assert_usage(Pattern::parse(&"!".repeat(4000)), "nests more than 32");
    assert_usage(Pattern::parse(&"X|".repeat(4000)), "longer than 4096");
    assert_usage(Pattern::parse(".{65}"), "more than 64");
    assert_usage(Pattern::parse("((.{4000000000}){4000000000}){4000000000} ."), "more than 64");
    let matches = |pattern, len| bind(pattern, BROWN).unwrap().matches(std::iter::repeat_n(Some(0), len));
    assert_eq!([63, 64, 65].map(|len| matches(".{64}", len)), [false, true, false]);
    assert!(matches("DET+", 100_000));
}
