use mwu_grammar::{Classes, WordClasses};

use crate::{assert_usage, detect, names};

#[test]
fn each_tagset_is_recognised_and_mapped() {
    for (name, tags, expected) in [
        ("upos", "NOUN PROPN CONJ .", "NOUN, PROPN, CCONJ, PUNCT"),
        ("penn", "VBZ TO PRP$ , # VBG|NN", "VERB, ADP PART INF, PRON POSS, PUNCT, SYM, VERB PRESP"),
        ("penn", "np nns vbd sent", "PROPN, NOUN, VERB, PUNCT"),
        ("treetagger", "VBZ VVN IN/that", "AUX, VERB PASTP, SCONJ"),
        ("brown", "at nn$-tl-hl ppss+ber md* * ---hl", "DET ART, NOUN POSS, PRON, AUX, PART, PUNCT"),
        ("brown", "FW-IN+AT-TL PP$$ NR", "ADP FOREIGN, PRON POSS, NOUN TIME"),
        ("claws5", "AT0 NN1-VVB VVN-AJ0 AVP", "DET ART, NOUN, VERB PASTP, ADP PRT"),
        ("claws7", "AT1 II31 NN121 VBDZ JJ@", "DET ART, ADP, NOUN, AUX, ADJ"),
        ("stts", "PTKVZ NE $, $( VAFIN", "ADP PRT, PROPN, PUNCT, PUNCT, AUX"),
        ("pku", "nr vn ad Ng f q", "PROPN PERSON, NOUN, ADV, NOUN, ADP LOC, PART MEASURE"),
        ("ctb", "NR NT VV DEG PU", "PROPN, NOUN TIME, VERB, PART POSS, PUNCT"),
    ] {
        let classes = detect(tags, None).unwrap();
        assert_eq!((classes.name(), names(&classes).as_str()), (Some(name), expected));
        assert_eq!(tags.split(' ').map(|tag| classes.of(tag)).collect::<Vec<_>>(), classes.by_index());
    }
}

#[test]
fn other_tagsets_are_not_mistaken_for_known_ones() {
    for tags in [
        "NOM ADJ ADV PRP DET:ART VER:pres PUN SENT",
        "N V A R D P O , T X",
        "n v a d c r p m u",
        "Ncmsn Vmip3s Afpms-n Sp",
        "NN VB JJ PP PN AB KN MAD DT PM",
        "",
    ] {
        let classes = detect(tags, None).unwrap();
        assert_eq!(classes.name(), None, "{tags}");
        assert_eq!(classes.by_index(), vec![Classes::EMPTY; tags.split(' ').count()]);
    }
}

#[test]
fn stray_tags_and_untagged_tokens_decide_nothing() {
    let classes = WordClasses::detect(&[("NN", 900), ("VBZ", 400), ("VVZ", 2), ("", 5000)], None).unwrap();
    assert_eq!((classes.name(), names(&classes).as_str()), (Some("penn"), "NOUN, VERB, , "));
}

#[test]
fn a_choice_overrides_detection() {
    assert_eq!(names(&detect("n v", Some("PKU")).unwrap()), "NOUN, VERB");
    assert_usage(detect("n v", Some("stts")), "covers no tag");
    assert_usage(detect("n v", Some("pen")), "neither a file nor one of upos, penn");
}

#[test]
fn only_function_words_are_closed() {
    let classes = detect("at in to wrb pp$ nn$ cd vbg", None).unwrap();
    let closed: Vec<_> = classes.by_index().iter().map(|classes| classes.is_closed()).collect();
    assert_eq!(closed, [true, true, true, true, true, false, false, false]);
}
