use crate::{detect, names};

fn read(file: &str, tags: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.txt");
    std::fs::write(&path, file).unwrap();
    detect(tags, path.to_str()).map(|classes| names(&classes)).map_err(|error| error.to_string())
}

#[test]
fn files_are_read_as_people_save_them() {
    for file in [
        "Nc NOUN\nVp* VERB PASTP\n, PUNCT\n",
        "\u{feff}My tags\r\ntag\tclasses\r\n\r\nNc\tnoun\r\nVp*\tVerb\tpastp\r\n,\tpunct",
        "tag,classes,\nNc,NOUN,\n,,\nVp*,\"VERB, PASTP\",\n\",\",PUNCT,\n",
        "\"Nc\";\"NOUN\"\n'Vp*';'VERB|PASTP'\n,;PUNCT\n",
        ",Nc,NOUN\n,Vp*,VERB+PASTP\n,\",\",PUNCT\n",
        "# Nouns first\nnc, NOUN # common\nvp*, VERB\n# Lines add up\nvp*, PASTP\n,, PUNCT\n",
    ] {
        assert_eq!(read(file, "Nc Vpms , Z").as_deref(), Ok("NOUN, VERB PASTP, PUNCT, "), "{file}");
    }
}

#[test]
fn marks_can_be_tags() {
    let file = "$, PUNCT\n# SYM\n\" X\n'' PART\n\\* ADV\n; CCONJ\n";
    assert_eq!(read(file, "$, # \" '' * ; $").unwrap(), "PUNCT, SYM, X, PART, ADV, CCONJ, ");
    assert_eq!(read("N, NOUN\n$, SYM\n\"\"\"\", PUNCT", "$ \"").unwrap(), "SYM, PUNCT");
}

#[test]
fn the_most_specific_rule_wins() {
    let file = "* X\nN* NOUN\nNp* PROPN\nNpx ADJ\n*.gen SAME POSS\n";
    assert_eq!(read(file, "Q Nc Npm Npx Npm.gen").unwrap(), "X, NOUN, PROPN, ADJ, PROPN POSS");
}

#[test]
fn letter_case_counts_where_it_tells_tags_apart() {
    assert_eq!(read("a ADJ\nA ADV\nn NOUN\n", "a A N").unwrap(), "ADJ, ADV, ");
}

#[test]
fn accents_match_composed_or_not() {
    assert_eq!(read("De\u{301}t DET\n", "Dét").unwrap(), "DET");
}

#[test]
fn faults_name_the_line_and_the_remedy() {
    for (file, expected) in [
        ("N NOUN\n\nQ VREB\n", "map.txt:3: `VREB` is no word class"),
        ("N NUON\nV VERB\n", "map.txt:1: `NUON` is no word class"),
        ("N NOUN\nV\n", "map.txt:2: the tag `V` has no class"),
        ("N NOUN\n* SAME\n", "map.txt:2: SAME needs a star and an affix"),
        ("NOUN N\nVERB V\n", "map.txt:1: `N` is no word class"),
        ("", "map.txt: no tag is listed"),
    ] {
        let message = read(file, "N V").unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
