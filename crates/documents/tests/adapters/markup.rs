use mwu_documents::{Error, Kind, Options, declared_encoding, markup_kind};

use crate::{OPTIONS, read, read_with, refusal};

#[test]
fn html_gives_its_running_text() {
    for (page, expected) in [
        (
            "<html lang=en><title>A &amp; B</title><p><b>wind</b> f<i>arm</i>\n  now",
            "# language=en title=A & B|wind farm now",
        ),
        (
            "<h1>One</h1>two<ul><li>three<li>four</ul><table><tr><td>five<td>six",
            "#|One|two|three|four|five|six",
        ),
        ("<p>a<script>if (a<b) x('<p>')</script> b<style>p{}</style><pre>code</pre>c", "#|a b|c"),
        ("<script src='x'/><p>after an empty script", "#|after an empty script"),
        (
            "<header>Site</header><nav>Menu</nav><article><header>Head</header>Text</article><footer>©</footer>",
            "#|Head|Text",
        ),
        ("<div><a href=x>Download the ebook</a></div><p>See <a href=x>the book</a>.", "#|See the book."),
        ("<h2><a href=#x>A heading</a></h2><p><a name=x>An anchor</a>", "#|A heading|An anchor"),
        ("<ul class='docnav top'><li>Home</ul><div class=has-navbar>Text</div>", "#|Text"),
        ("<p class=footer>Small print<p>Text", "#|Text"),
        ("<div id=header>Logo<main>Text</main>", "#|Text"),
        ("<div class=section id=navigation>By the stars</div>", "#|By the stars"),
        ("<table><tr class=header><th>Name</table>", "#|Name"),
        ("<p>farm<sup><a href=#n>1</a></sup> of 3 m<sup>2</sup>", "#|farm of 3 m2"),
        ("<p>风力\n发电 <ruby>漢<rt>kan</ruby>字<br>next", "#|风力发电 漢字\nnext"),
    ] {
        assert_eq!(read(Kind::Html, page), expected, "{page}");
    }
    assert_eq!(read(Kind::Html, "<font>".repeat(100_000) + "deep"), "#|deep");
}

#[test]
fn markdown_gives_its_prose_and_its_front_matter() {
    let text = "---\ntitle: \"A: b\"\ntags: [x, y]\nyear: 1961\n---\n# Head\n\nA [wind](http://x.org) *farm*.\n\n```\ncode\n```\n";
    assert_eq!(read(Kind::Markdown, text), "# title=A: b year=1961|Head|A wind farm.");
    assert_eq!(read(Kind::Markdown, "+++\ntitle = \"A\"\n+++\nText"), "# title=A|Text");
    assert_eq!(read(Kind::Markdown, "---\n\nText\n\n---\n"), "#|Text");
}

#[test]
fn tei_gives_its_text_and_the_editors_readings() {
    let tei = |id: &str, body: &str| {
        format!(
            "<TEI xml:id='{id}'><teiHeader><fileDesc><titleStmt><title>T</title><author><forename>A</forename><surname>B\
             </surname></author></titleStmt><sourceDesc><p>Source</p></sourceDesc></fileDesc></teiHeader><text>{body}</text></TEI>"
        )
    };
    for (body, expected) in [
        ("<head>One</head><p><hi>wind</hi> farm<note>A note.</note> here</p>", "One|A note.|wind farm here"),
        ("<p>wi\n<lb break='no'/>nd<lb/>farm <pb/><fw>12</fw>treat-<lb/>ment</p>", "wind farm treat-\nment"),
        ("<p><choice><sic>teh</sic><corr>the</corr></choice> <del>old</del>boat</p>", "the boat"),
        ("<s><w>green</w><w>tea</w><pc>.</pc></s>", "green tea."),
    ] {
        assert_eq!(read(Kind::Xml, tei("a", body)), format!("# title=T author=A B|{expected}"));
    }
    let corpus = format!("<teiCorpus>{}{}</teiCorpus>", tei("a", "<p>x</p>"), tei("b", "<p>y</p>"));
    assert_eq!(read(Kind::Xml, corpus), "#a title=T author=A B|x|#b title=T author=A B|y");
}

#[test]
fn other_xml_is_inline_only_in_mixed_content() {
    let text = "<r><name>One</name> <city>Two</city><x><k>wind</k> farm of <k>ours</k></x><x><![CDATA[a<b]]></x></r>";
    assert_eq!(read(Kind::Xml, text), "#|One|Two|wind farm of ours|a<b");
}

#[test]
fn entities_are_never_fetched_or_nested() {
    let text = "<!DOCTYPE r [<!ENTITY own 'the boat'><!ENTITY far SYSTEM 'Cargo.toml'><!ENTITY two '&own;&own;'>]>\
                <r>caf&eacute; &#233; &own; &far; after &two; end</r>";
    assert_eq!(read(Kind::Xml, text), "#|café é the boat|after|end");
}

#[test]
fn broken_xml_is_refused_with_its_line() {
    assert!(matches!(refusal(Kind::Xml, "<a>\n<b>\n</a>"), Error::Damaged { line: Some(3), .. }));
    assert!(matches!(refusal(Kind::Xml, "<a>cut"), Error::Damaged { .. }));
    assert!(matches!(refusal(Kind::Xml, "<a>".repeat(600)), Error::Limit(_)));
}

#[test]
fn an_endless_piece_is_refused_for_memory() {
    let options = Options { memory: 1 << 20, ..OPTIONS };
    for (kind, start) in [(Kind::Html, "<p title='"), (Kind::Xml, "<a>"), (Kind::Csv, "text\n\"")] {
        let mut endless = std::io::Read::chain(start.as_bytes(), std::io::repeat(b'a'));
        let outcome = mwu_documents::stream(kind, &mut endless, &options, &mut crate::Lines::default());
        assert!(matches!(outcome, Err(Error::Memory(_))), "{kind:?}");
    }
}

#[test]
fn translations_give_one_side_without_its_codes() {
    let tmx = "<tmx><header srclang='en-GB'><note>No</note></header><body><tu><prop>No</prop>\
        <tuv xml:lang='FR-fr'><seg>parc</seg></tuv>\
        <tuv xml:lang='en-gb'><seg><bpt>&lt;b></bpt>wind<ept>&lt;/b></ept> farm</seg></tuv></tu></body></tmx>";
    let one = "<xliff><file source-language='en' target-language='fr'><body><trans-unit><source><g>wind</g><x/>farm</source>\
        <seg-source>No</seg-source><target>parc</target><alt-trans><source>No</source></alt-trans></trans-unit></body></file></xliff>";
    let two = "<xliff srcLang='en' trgLang='fr'><file><unit><originalData><data>No</data></originalData>\
        <segment><source><pc>wind</pc> farm</source><target>parc</target></segment></unit></file></xliff>";
    let french = Options { language: Some(&|tag| tag.to_lowercase().starts_with("fr")), ..OPTIONS };
    for (kind, text) in [(Kind::Tmx, tmx), (Kind::Xliff, one), (Kind::Xliff, two)] {
        assert_eq!(markup_kind("xml", text), Some(kind));
        assert_eq!([read(kind, text), read_with(kind, text, &french).unwrap()], ["#|wind farm", "#|parc"]);
        let outcome = read_with(kind, text, &Options { language: Some(&|_| false), ..OPTIONS });
        assert!(matches!(outcome, Err(Error::Language(tags)) if tags.len() == 2));
    }
}

#[test]
fn an_encoding_is_taken_only_from_a_declaration() {
    for (extension, start, expected) in [
        ("xml", "<?xml version='1.0' encoding='Big5'?><a/>", Some("Big5")),
        ("html", "<meta charset=gbk>", Some("gbk")),
        ("html", "<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=Latin1'>", Some("latin1")),
        ("html", "<p>charset=gbk", None),
        ("txt", "Write <meta charset=gbk>", None),
    ] {
        assert_eq!(declared_encoding(extension, start.as_bytes()).as_deref(), expected);
    }
}
