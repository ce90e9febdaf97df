//! What the tokens of our tokeniser get from the words of a treebank.

use mwu_runtime::Resources;

/// Each row is `ID FORM LEMMA UPOS HEAD DEPREL`, with `+` after it if no space follows. A blank row ends a sentence.
fn aligned(language: &str, rows: &str) -> String {
    let line = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [id, form, lemma, tag, head, relation, ref rest @ ..] => {
            let misc = if rest.is_empty() { "_" } else { "SpaceAfter=No" };
            format!("{id}\t{}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t{misc}\n", form.replace('~', " "))
        }
        _ => "\n".into(),
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, rows.split(';').map(line).collect::<String>()).unwrap();
    let sentences =
        mwu_train::read(&[file.path().into()], Default::default(), &Resources::default()).unwrap();
    let tokens = mwu_train::align(&sentences, language.parse().unwrap()).into_iter().flatten();
    let shown = tokens.map(|found| {
        let (word, mark) = (found.token.word, if found.token.continues_run { "+" } else { "" });
        format!("{mark}{}/{}/{}", word.form, word.lemma, word.tag.name())
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn contractions_share_their_commonest_form() {
    let dont = "1 do do AUX 0 root +; 2 n't not PART 0 advmod;;";
    let rows = format!("{dont}{dont} 1-2 Didn’t _ _ _ _; 1 Did do AUX 0 root; 2 n’t not PART 0 advmod");
    assert_eq!(aligned("en", &rows), "don't/don't/AUX don't/don't/AUX Didn’t/don't/AUX");
}

#[test]
fn a_compound_is_inflected_at_its_end() {
    let rows = "1 State state NOUN 3 obl +; 2 - - PUNCT 3 punct +; 3 owned own VERB 6 amod;
                4 wind wind NOUN 6 compound +; 5 - - PUNCT 6 punct +; 6 farms farm NOUN 0 root";
    assert_eq!(aligned("en", rows), "State-owned/state-owned/ADJ wind-farms/wind-farm/NOUN");
}

#[test]
fn articles_and_clitics_leave_the_lemma_to_their_host() {
    let rows = "1-2 darlo _ _ _ _; 1 dar dar VERB 0 root; 2 lo él PRON 1 obj;
                3-4 al _ _ _ _; 3 a a ADP 5 case; 4 el el DET 5 det; 5 100~000 100000 NUM 1 obl";
    assert_eq!(aligned("es", rows), "darlo/dar/VERB al/a/ADP 100/100/NUM 000/000/NUM");
}

#[test]
fn lemmas_lose_their_notation() {
    let rows = "1 Scheepseigenaren schip_eigenaar NOUN 0 root; 2 zetten neer_zetten VERB 0 root;
                3 aangekomen aan_komen VERB 0 root; 4 Rechte Recht|Rechte NOUN 0 root";
    let expected =
        "Scheepseigenaren/scheepseigenaar/NOUN zetten/zetten/VERB aangekomen/aankomen/VERB Rechte/Recht/NOUN";
    assert_eq!(aligned("nl", rows), expected);
}

#[test]
fn a_run_without_spaces_is_cut_as_in_the_treebank() {
    let rows = "1 50 50 NUM 0 root +; 2 周年 周年 NOUN 0 root +; 3 、 、 PUNCT 0 punct +;
                4 使わ 使う VERB 0 root +; 5 れ れる AUX 0 aux +";
    assert_eq!(aligned("ja", rows), "50/50/NUM +周年/周年/NOUN 、/、/PUNCT 使わ/使う/VERB +れ/れる/AUX");
}
