//! `annotate` as users run it. Its properties are tested in its own crate.

use crate::common::Sandbox;
use crate::formats::{compress, writings};

fn annotated(list: &str, text: &str, flags: &str) -> String {
    Sandbox::new().write("list", list).write("in", text).ok(&format!("annotate --units list in {flags}"))
}

#[test]
fn raw_text_keeps_all_but_the_joins() {
    let list = "new york\ndon't give up\nU.S. Navy\nwell-known fact\nWashington, D.C.\neither _ or\n";
    for (text, joined) in [
        ("NEW York,  New, York. New. York\r\n", "NEW_York,  New, York. New. York\r\n"),
        ("Don’t give up the U.S. Navy!", "Don’t_give_up the U.S._Navy!"),
        ("A well-known fact in Washington, D.C. today", "A well-known_fact in Washington,_D.C. today"),
        ("either tea or, either - or, either or", "either_tea_or, either - or, either or"),
        ("It is far. We went to New\nYork by train.\n", "It is far. We went to New_\nYork by train.\n"),
    ] {
        assert_eq!(annotated(list, text, "--format text"), joined);
    }
    assert_eq!(annotated(list, "either - or", "--format text --keep-punctuation --joiner +"), "either+-+or");
    assert_eq!(
        annotated(list, "In New  York, a_b.", "--format text --words --escape"),
        "In New_York , a\\_b .\n"
    );
    assert_eq!(
        annotated("New York", "new york New York", "--format tokens --keep-case"),
        "new york New_York"
    );
}

#[test]
fn chinese_matches_however_it_is_split() {
    let text = "人工 智能\n人 工智能 好\n人工 智能化\n维生素 B 12\n";
    let joined = "人工_智能\n人_工智能 好\n人工 智能化\n维生素_B_12\n";
    assert_eq!(annotated("人工智能\n维生素b12", text, "--format tokens"), joined);
    assert_eq!(annotated("喜欢绿茶", "我们喜欢绿茶。", "--format text"), "我们喜欢_绿茶。");
}

#[test]
fn every_format_gives_the_same_words_and_can_be_read_again() {
    for (format, text) in writings() {
        let sandbox = Sandbox::new();
        sandbox
            .write("list", "green tea\nsri lanka\nnoir not\n")
            .write("in", compress("gz", text.as_bytes()));
        let words = sandbox.ok(&format!("annotate --units list in --format {format} --words"));
        assert!(words.contains("Green_tea grows in Sri_Lanka ."), "{format}: {words}");
        assert_eq!(words.matches('_').count(), 5, "{format}: {words}");
        sandbox.ok(&format!("annotate --units list in --format {format} -o out.cupt"));
        assert_eq!(sandbox.read("out.cupt").matches(":MWE\n").count(), 1 + 5, "{format}");
        sandbox.ok("build out.cupt -o i");
        assert_eq!((sandbox.count("green tea"), sandbox.total("sentences")), (3, 6), "{format}");
    }
}

#[test]
fn conllu_keeps_its_columns_comments_ranges_and_empty_nodes() {
    let rows = [
        ("# sent_id = 1", ""),
        ("1-2\tgave'em\t_\t*", "\t*"),
        ("1\tgave\tgive\t1:VPC", "\t1:MWE"),
        ("2\t'em\tthey\t*", "\t*"),
        ("2.1\tall\tall\t*", "\t*"),
        ("3\tup\tup\t1", "\t1"),
        ("4\tNew York\tNew York\t*", "\t2:MWE"),
        ("", ""),
        ("1\tnew\tnew\t*", "\t1:MWE"),
        ("2\tyork\tyork\t*", "\t1"),
    ];
    let header = "# global.columns = ID FORM LEMMA PARSEME:MWE";
    let input = format!("{header}\r\n{}", rows.map(|(row, _)| row).join("\r\n"));
    let output = format!("{header} MWU:MWE\n{}\n", rows.map(|(row, code)| format!("{row}{code}\n")).concat());
    let output = output
        .replace("1-2\t", "# source_sent_id = . . 1\n1-2\t")
        .replace("1\tnew", "# source_sent_id = . . 2\n1\tnew");
    for flags in ["", "--task-memory 500"] {
        let flags = format!("--lemmas --output-format conllu {flags}");
        assert_eq!(annotated("give _ up\nnew york", &input, &flags), output);
    }
}

#[test]
fn only_the_accepted_units_of_a_list_apply() {
    for (list, flags) in [
        ("\u{feff}\"Unit\";Decision\r\n\"a b\";No\r\nc d;Yes\r\ne f;\r\n", ""),
        ("unit\tlexicon\na b\trejected\nc d\t\n", ""),
        ("unit,decision,lexicon\na b,reject,\nc d,accept,rejected\n", ""),
        ("{\"unit\":\"a b\",\"lexicon\":\"rejected\"}\n{\"unit\":[\"c\",\"d\"],\"lexicon\":null}", ""),
        ("C D\nc d\na b\n", "--top 1"),
        ("unit,decision\na b,yes\nc d,yes\ne f,yes\na b,no\n", "--top 1"),
    ] {
        assert_eq!(
            annotated(list, "a b c d e f", &format!("--format tokens {flags}")),
            "a b c_d e f",
            "{list}"
        );
    }
    assert_eq!(annotated("", "a b", ""), "a b");
}

#[test]
fn a_list_of_lemmas_is_not_applied_to_forms() {
    let sandbox = Sandbox::new();
    sandbox.write("a.vrt", "She\tPP\tshe\ngave\tVVD\tgive\nup\tRP\tup\n\n".repeat(3));
    sandbox
        .write("lemmas.tsv", "unit\tspelling\ngive up\tgave up\n")
        .write("words.tsv", "unit\tspelling\nshe gave\tShe gave\n");
    sandbox.fails("annotate --units lemmas.tsv a.vrt", 1, &["lemmas.tsv", "--lemmas"]);
    assert_eq!(sandbox.ok("annotate --units lemmas.tsv a.vrt --lemmas"), "She gave_up\n".repeat(3));
    assert_eq!(sandbox.ok("annotate --units words.tsv a.vrt"), "She_gave up\n".repeat(3));
}

#[test]
fn inputs_stay_apart_and_the_output_is_never_one() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "green tea").write("in/a", "green tea green").write("in/b", "tea cups");
    assert_eq!(sandbox.ok("annotate --units list in"), "green_tea green\ntea cups");
    sandbox.fails("annotate --units list in/a -o in/a", 2, &["in/a", "replace"]);
    sandbox.fails("annotate --units list in/a -o ./list", 2, &["list", "replace"]);
    sandbox.fails("annotate --units - -", 2, &["standard input"]);
    sandbox.fails("annotate --units list in --joiner ' '", 2, &["--joiner"]);
}

#[test]
fn a_list_beyond_the_budget_is_refused() {
    let list: String = (0..200_000).map(|number| format!("a{number} b{number}\n")).collect();
    let sandbox = Sandbox::new();
    sandbox.write("list", list).write("in", "a1 b1");
    sandbox.fails("annotate --units list in --memory 64M", 1, &["list:", "--memory", "--top"]);
}

#[test]
fn the_last_decision_holds_and_the_list_has_its_own_encoding() {
    let sandbox = Sandbox::new();
    sandbox.write("l.csv", "unit,decision\nwind farm,yes\ncafé noir,no\nWind Farm,no\ncafé noir,yes\n");
    sandbox.write("c.txt", b"A wind farm and caf\xe9 noir.\n").write("old.txt", b"caf\xe9 noir\n");
    assert_eq!(
        sandbox.ok("annotate --units l.csv c.txt --encoding windows-1252"),
        "A wind farm and café_noir.\n"
    );
    sandbox.fails(
        "annotate --units old.txt c.txt --encoding windows-1252",
        1,
        &["old.txt", "--units-encoding"],
    );
}

const VARIANTS: &str = "--format text --language en --variants";

#[test]
fn forms_apply_without_the_flag_and_give_way_to_units() {
    let list = "unit\tforms\tcategory\ngive up\tgave up (16), give … up (10), given up (2)\tVPC.full\ngiven up\t\t\n";
    let text = "She gave up, gives up, will give it up, has given up.";
    assert_eq!(
        annotated(list, text, "--format text"),
        "She gave_up, gives up, will give it up, has given_up."
    );
    let rows = annotated(list, text, "--format text --output-format conllu");
    assert_eq!([":VPC.full\n", "\t2:MWE\n"].map(|code| rows.matches(code).count()), [1, 1]);
    let rejecting = "unit,forms,decision\ngive up,\"gave up, given up\",yes\ngiven up,,no\n";
    assert_eq!(annotated(rejecting, "gave up given up", "--format tokens"), "gave_up given up");
}

#[test]
fn variants_are_found_however_the_list_cites_them() {
    for (list, text, words) in [
        ("give up", "She gave it up.", "She gave_up it ."),
        ("gave up", "She gives it up.", "She gives_up it ."),
        ("make up one's mind", "She made up her mind.", "She made_up_her_mind ."),
        ("make a decision", "They made a hard decision.", "They made_a_decision hard ."),
        ("take into account", "He took her advice into account.", "He took_into_account her advice ."),
        ("enjoy oneself", "They enjoyed themselves.", "They enjoyed_themselves ."),
        ("wind farms", "We saw a wind farm.", "We saw a wind_farm ."),
        ("living room", "They lived in the room.", "They lived in the room ."),
        ("living room", "It has two living rooms.", "It has two living_rooms ."),
        ("unit,kind\nuse case,compound", "They used the case.", "They used the case ."),
    ] {
        assert_eq!(annotated(list, text, &format!("{VARIANTS} --words")).trim_end(), words, "{list}");
    }
    let german = "Sie nehmen an der Sitzung teil. Er hat eine Entscheidung getroffen.";
    let words = annotated(
        "nimmt teil\neine Entscheidung treffen",
        german,
        "--format text --language de --variants --words",
    );
    assert_eq!(words, "Sie nehmen_teil an der Sitzung .\nEr hat eine_Entscheidung_getroffen .\n");
}

#[test]
fn every_output_shows_a_unit_within_a_split_one() {
    let (list, text) = ("give up\nwind farm", "They gave the wind farms up.");
    let output = |flags: &str| annotated(list, text, &format!("{VARIANTS} {flags}"));
    assert_eq!(output(""), "They gave_the_wind_farms_up.");
    assert_eq!(output("--words"), "They gave_up the wind_farms .\n");
    let units = r#"[{"unit":"give up","rank":1,"start":5,"end":27,"pieces":[[5,9],[25,27]]},{"unit":"wind farm","rank":2,"start":14,"end":24,"pieces":[[14,24]]}]"#;
    assert!(output("--output-format jsonl").contains(units));
    let rows = output("--output-format cupt");
    let codes: Vec<_> = rows.lines().filter_map(|line| Some(line.rsplit_once('\t')?.1)).collect();
    assert_eq!(codes, ["*", "1:VPC.full", "*", "2:MWE", "2", "1", "*"]);
    assert!(rows.contains("# source_sent_id = . . 1\n") && rows.contains("\tgave\tgive\tVERB\t"));
}

#[test]
fn variants_go_by_the_tags_and_lemmas_of_the_input() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "zorp up").write("plain", "zarp it up\n");
    sandbox.write(
        "a.vrt",
        "zarp\tVBD\tzorp\nit\tPRP\tit\nup\tRP\tup\n\nzarp\tNN\tzarp\nit\tPRP\tit\nup\tRP\tup\n\n",
    );
    assert_eq!(
        sandbox.ok("annotate --units list a.vrt --language en --variants"),
        "zarp_up it\nzarp it up\n"
    );
    sandbox.fails("annotate --units list plain --language pl --variants", 1, &["plain", "lemmas", "--model"]);
    sandbox.fails("annotate --units list a.vrt --tagset penn", 2, &["--variants"]);
}
