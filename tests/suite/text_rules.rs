//! The rules of raw text and of columns, from a file to its counts, lists and annotations.

use mwu_corpus::{Format, ReadOptions, prose_sentences};

use crate::common::{Sandbox, column};
use crate::input_cases::built;
use crate::raw_text::transcribe;

/// Tokens between spaces, and `|` between sentences.
fn read(text: &str, language: &str) -> String {
    let sentences = prose_sentences(text, Some(language.parse().unwrap())).into_iter();
    let forms =
        sentences.map(|tokens| tokens.into_iter().map(|(form, _)| form).collect::<Vec<_>>().join(" "));
    forms.collect::<Vec<_>>().join("|")
}

fn assert_reads(languages: &[&str], cases: &[(&str, &str)]) {
    for language in languages {
        for (text, expected) in cases {
            assert_eq!(read(text, language), *expected, "in {language}");
        }
    }
}

fn counts<const N: usize>(sandbox: &Sandbox, queries: [&str; N]) -> [u64; N] {
    let table = sandbox.command("count i").args(queries).output().unwrap().stdout;
    let table = String::from_utf8(table).unwrap();
    let found: Vec<u64> = column(&table, "freq").iter().map(|count| count.parse().unwrap()).collect();
    found.try_into().unwrap()
}

fn annotated(units: &str, text: &str) -> String {
    Sandbox::new().write("u", units).write("c", text).ok("annotate --units u c --format text")
}

#[test]
fn elided_words_are_tokens_in_any_language_and_other_apostrophes_stay() {
    assert_reads(
        &["fr", "it", "ca", "en", "und"],
        &[
            ("L'eau jusqu’à l'hôtel, qu'il n'y", "L' eau jusqu’ à l' hôtel , qu' il n' y"),
            (
                "d'aujourd'hui quelqu'un main-d'œuvre c'est-à-dire",
                "d' aujourd'hui quelqu'un main-d'œuvre c'est-à-dire",
            ),
            ("dell'acqua un'idea nell'Italia s'ha", "dell' acqua un' idea nell' Italia s' ha"),
            ("o'clock O'Neill don't all's c'mon N'Djamena", "o'clock O'Neill don't all's c'mon N'Djamena"),
            ("the 'l' and 'all' are", "the ' l ' and ' all ' are"),
        ],
    );
    assert_reads(&["en"], &[("d'Artagnan at L'Oréal, d'you see", "d'Artagnan at L'Oréal , d'you see")]);
    assert_reads(&["fr"], &[("d'Europe L'ÉTÉ l' eau l'« air »", "d' Europe L' ÉTÉ l' eau l' « air »")]);
    assert_reads(&["it"], &[("trent'anni un po' l'8 del-\nl'anno.", "trent' anni un po' l' 8 dell' anno .")]);
    assert_reads(&["tr"], &[("Dell'in", "Dell'in")]);
}

#[test]
fn an_elision_may_be_typed_either_way() {
    let text = "On pompe l'eau douce. Il manque d’eau douce. Cette eau douce est rare. Voici l'eau douce.\n";
    for flags in ["", "--language fr"] {
        let sandbox = built("c.txt", text, flags);
        assert_eq!(counts(&sandbox, ["eau douce", "l'eau douce", "L’ eau douce", "d'eau _"]), [4, 2, 2, 1]);
        for typed in ["l'eau douce", "l' eau douce"] {
            let list = sandbox.write("lexicon", typed).ok("extract i --lexicon lexicon --only accepted");
            assert_eq!((column(&list, "unit"), column(&list, "freq")), (vec!["l' eau douce"], vec!["2"]));
            assert_eq!(annotated(typed, "Voici l'eau douce."), "Voici l'eau_douce.");
        }
    }
    let sandbox = built("c.txt", "Then d'Artagnan rode off.", "--language en");
    assert_eq!(counts(&sandbox, ["d'artagnan rode", "d' Artagnan rode", "artagnan rode"]), [1, 1, 0]);
}

#[test]
fn a_word_that_a_line_end_breaks_is_one_again() {
    for line_end in ["\n", "\r\n", "\r", " \n   "] {
        for (text, expected) in [
            ("A sew-\nage pipe.", "A sewage pipe ."),
            ("A sew\u{ad}\nage pipe.", "A sewage pipe ."),
            ("A short-\nterm, short-\ner loan.", "A short-term , shorter loan ."),
            ("One sea-\nwall, one Sea-wall.", "One sea-wall , one Sea-wall ."),
            ("A high-\nball or highball.", "A highball or highball ."),
            ("An X-\nray, EU-\nwide, in Saint-\nDenis.", "An X-ray , EU-wide , in Saint-Denis ."),
            ("SEW-\nAGE state-of-\nthe-art", "SEWAGE state-of-the-art"),
            ("Ein-\nund Ausgang.", "Ein - und Ausgang ."),
            ("A sew-\n\nage pipe.", "A sew -|age pipe ."),
        ] {
            assert_eq!(read(&text.replace('\n', line_end), "und"), expected);
        }
    }
    assert_eq!(annotated("sewage pipe", "A sew-\nage pipe."), "A sew-\nage_pipe.");
}

#[test]
fn broken_words_and_ordinals_do_not_depend_on_where_blocks_end() {
    let options =
        || ReadOptions { format: Some(Format::Text), language: "de".parse().ok(), ..Default::default() };
    for part in [
        "Der Nord-Pol ist kalt.\nDer Nord-\nPol, die ost-see.\nDie ost-\nsee auch.\n\n",
        "Es kam am 3.\nMai ein Ab-\nwasser.\n",
    ] {
        let once = transcribe(part.as_bytes(), options()).unwrap();
        for padding in [0, 7, 19, 33] {
            let text = "\n".repeat(padding) + &part.repeat(20_000);
            assert!(transcribe(text.as_bytes(), options()).unwrap() == once.repeat(20_000), "{part}");
        }
    }
}

#[test]
fn variant_letters_count_as_ordinary_ones_and_keep_their_spelling() {
    let text = "The trafﬁc ﬂow is slow. A traffic flow of 3 m² grew. We saw ＴＲＡＦＦＩＣ flow.\n";
    let sandbox = built("c.txt", text, "");
    assert_eq!(counts(&sandbox, ["traffic flow", "traﬃc ﬂow", "m²", "m2"]), [3, 3, 1, 0]);
    assert!(sandbox.ok("concordance i 'traffic flow'").contains("trafﬁc ﬂow"));
    assert_eq!(annotated("traffic ﬂow", "A trafﬁc flow."), "A trafﬁc_flow.");
    assert_eq!(counts(&built("c.txt", "今天ＣＰＵ温度很高。昨天CPU温度很低。", ""), ["cpu 温度"]), [2]);
    assert_eq!(
        counts(&built("c.txt", "ﾃﾞｰﾀを保存します。データを削除します。", ""), ["データ を", "ﾃﾞｰﾀを"]),
        [2, 2]
    );
    assert_eq!(
        counts(&built("c.tok", "ﬂow x\nflow x\nl'eau x\n", ""), ["flow", "ﬂow", "eau", "l'eau"]),
        [1, 1, 0, 1]
    );
}

#[test]
fn invisible_marks_are_neither_punctuation_nor_letters() {
    let text =
        "قرأت \u{2067}كتاب\u{2069} قديم هنا. هذا كتاب \u{202b}قديم\u{202c} جدا. A wo\u{2060}rd \u{61c} here.";
    assert_eq!(counts(&built("c.txt", text, ""), ["كتاب قديم", "\u{200f}كتاب قديم", "word here"]), [2, 2, 1]);
    assert_eq!(annotated("كتاب قديم", text).matches('_').count(), 2);
    assert_reads(&["und"], &[("می\u{200c}روم Auf\u{200c}lage a\u{200b}b", "می\u{200c}روم Auflage a b")]);
}

#[test]
fn case_follows_the_language() {
    let text = "İnce ışık geldi. Bu ince ışık söndü. INCE değil, İNCE IŞIK var.\n";
    for language in ["tr", "az"] {
        let sandbox = built("c.txt", text, &format!("--language {language}"));
        assert_eq!(counts(&sandbox, ["ince ışık", "İnce Işık", "ınce"]), [3, 3, 1]);
        sandbox.write("d.txt", "Işık yandı.").ok("build d.txt -o i --append");
        assert_eq!(sandbox.count("ışık"), 4);
    }
    assert_eq!(counts(&built("c.txt", "It is in İzmir.", "--language en"), ["it is in izmir"]), [1]);
    assert_eq!(annotated("ince ışık\nit is", "İNCE IŞIK. It is."), "İNCE_IŞIK. It_is.");
}

#[test]
fn marks_inside_words_stay_and_may_be_typed_either_way() {
    let sandbox =
        built("c.txt", "פגשנו עו\"ד צעיר אתמול. כל עו״ד צעיר עובד. ראינו ג׳ירפה וגם פרופ׳ אחד.", "");
    assert_eq!(counts(&sandbox, ["עו\"ד צעיר", "עו״ד צעיר", "ג'ירפה", "פרופ' אחד"]), [2, 2, 1, 1]);
    assert_eq!(
        counts(&built("c.txt", "Un col·legi nou, un coŀlegi nou i un col•legi nou.", ""), ["col·legi nou"]),
        [3]
    );
}

#[test]
fn sentences_end_after_closing_quotes_and_not_in_dates_or_abbreviations() {
    assert_reads(
        &["de", "und", "en"],
        &[
            ("Sie rief: „Komm her.“ Er kam.", "Sie rief : „ Komm her . “|Er kam ."),
            ("»Komm.« Er kam. «Gut.» Ja.", "» Komm . «|Er kam .|« Gut . »|Ja ."),
            ("« Viens. » Il vint.", "« Viens . »|Il vint ."),
            (
                "Am 9. November und 1. Mai gab es z. B. Tee, d. h. Wasser.",
                "Am 9. November und 1. Mai gab es z. B. Tee , d. h. Wasser .",
            ),
            ("See page 3. Then take x. Go.", "See page 3 .|Then take x .|Go ."),
        ],
    );
    assert_reads(&["de", "und"], &[("Er wurde der 2. Sieger.", "Er wurde der 2. Sieger .")]);
    assert_reads(&["zh"], &[("好。“走。”好", "好 。|“ 走 。 ”|好")]);
    assert_eq!(built("c.txt", "Sie rief: „Komm her.“ Er kam.\n", "").total("sentences"), 2);
}

#[test]
fn chinese_is_cut_alike_in_both_scripts_and_japanese_between_words() {
    let sandbox = built("c.txt", "他們在圖書館學習。這間圖書館很安靜。圖書館今天關門。\n", "");
    assert_eq!(counts(&sandbox, ["圖書館/n", "圖書館 學習", "图书馆"]), [3, 1, 0]);
    let sandbox =
        built("c.txt", "手紙の内容を読みました。\n本の内容を忘れた場合は、もう一度読みます。\n", "");
    assert_eq!(counts(&sandbox, ["内容", "容"]), [2, 0]);
    assert_eq!(read("本の内容", "und"), "本 の 内容");
}

#[test]
fn a_dictionary_gives_its_tags_and_its_words_may_hold_a_hyphen() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "分析 90000 nz\n碳-14 500 nz\nα-射线 nx\n軟體 nq\nCOVID-19 nd\n");
    sandbox.write(
        "c.txt",
        "我们分析碳-14含量。他们分析碳－１４和碳-140。α-射线很强，甲-乙不同。軟體和COVID-19有关。\n",
    );
    sandbox.ok("build c.txt -o i --dictionary words");
    let queries = ["分析/nz", "碳-14/nz", "140/m", "α-射线/nx", "乙", "軟體/nq", "covid-19/nd"];
    assert_eq!(counts(&sandbox, queries), [2, 2, 1, 1, 1, 1, 1]);
}

#[test]
fn half_of_a_surrogate_pair_in_json_is_a_replacement_character() {
    let records =
        "{\"id\":\"\\udc00\",\"text\":\"Warm bread \\ud83c\"}\n{\"text\":\"\\ude00Eat warm bread.\"}\n";
    assert_eq!(built("c.jsonl", records, "").count("warm bread"), 2);
}

#[test]
fn prose_after_front_matter_is_text() {
    let contents: String = (1..9).map(|page| format!("{page} Part {}{page}\n", ". ".repeat(30))).collect();
    for front in [format!("Oven Guide\n________\nContents\n{contents}"), "Care Of The Oven\n".repeat(900)] {
        let text =
            front + "Shut the oven door, and wait.\nOpen the oven door.\nWipe the oven door (see below).\n";
        assert_eq!(built("c.txt", text, "").count("oven door"), 3);
    }
}

#[test]
fn vertical_files_end_sentences_at_their_elements() {
    for name in ["sentence", "paragraph", "head", "item"] {
        let text =
            format!("<text>\n<{name} n=\"1\">\nold\tJJ\ndog\tNN\n</{name}>\nnew\tJJ\n<{name}>\ncat\tNN\n");
        assert_eq!(counts(&built("c.vrt", text, ""), ["old dog", "dog new", "new cat"]), [1, 0, 0]);
    }
}

#[test]
fn lempos_is_a_lemma_and_references_are_decoded() {
    let text = "<s>\nA\tDT\ta-x\nbus\tNN\tbus-n\nstop\tNN\tstop-n\n</s>\n<s>\nbus\tNN\tbus-n\nstops\tNNS\tstop-n\n</s>\n";
    assert_eq!(built("c.vert", text, "--lemmas").count("a bus stop"), 1);
    assert_eq!(built("c.vert", text, "--lemmas").count("bus stop"), 2);
    let sandbox = built(
        "c.vert",
        "caf&#233;\tNN\tcafe\ncaf&#xE9;\tNN\tcafe\nR&D&amp;#1;\tNN\tr-d\na&#10;\tNN\ta\n",
        "",
    );
    assert_eq!(counts(&sandbox, ["café café", "R&D&#1;", "a&#10;"]), [1, 1, 1]);
}

#[test]
fn the_quotes_of_a_spreadsheet_are_taken_off() {
    let options = || ReadOptions { format: Some(Format::Vertical), ..Default::default() };
    for text in [
        "\"word\"\t\"tag\"\n\"<doc id=\"\"a\"\">\"\t\"\"\n\"Hot\"\t\"JJ\"\n\"\"\"\"\t\"Q\"\n\".\"\t\"SENT\"\n\"soup\"\t\"NN\"\n\"\"\t\"\"\n",
        "\"<doc id=\"\"a\"\">\"\t\n<s>\t\nHot\tJJ\n\"\"\"\"\tQ\n.\tP\n</s>\t\nsoup\tNN\n",
        "Hot\tJJ\n\"\tQ\n.\tSENT\nsoup\tNN\n",
    ] {
        assert_eq!(transcribe(text.as_bytes(), options()).unwrap(), "Hot \" .|soup|");
    }
    assert_eq!(
        built("c.tsv", "\"Hot\"\t\"JJ\"\t\"hot\"\n\"soup\"\t\"NN\"\t\"soup\"\n".repeat(3), "")
            .count("hot/JJ soup"),
        3
    );
}
