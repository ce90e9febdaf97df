//! What documents and tokens carry beside their words.

use std::io::Cursor;

use mwu_corpus::{Batch, Document, Format, Input, Language, ReadOptions, Reader, Sink, Token};
use mwu_runtime::{Error, Resources};

/// Documents with their fields, and tokens as `form/tag/lemma`, followed by their source if that is not the form.
/// Before a token, a space is one in the input, `+` is none, and `?` is unknown.
#[derive(Default)]
struct Transcript {
    text: String,
    source: String,
}

impl Sink for Transcript {
    fn document(&mut self, document: Document) {
        let fields: String =
            document.fields.iter().map(|field| format!(" {}={}", field.name, field.value)).collect();
        self.text += &format!("<{}{fields}>", document.name);
    }

    fn token(&mut self, token: Token) {
        self.text.push(token.space_before.map_or('?', |is_spaced| if is_spaced { ' ' } else { '+' }));
        self.text += [token.form, token.tag, token.lemma].join("/").trim_end_matches('/');
        let typed = &self.source[token.span.range()];
        if typed != token.form && !typed.contains('\t') {
            self.text += &format!("[{typed}]");
        }
    }

    fn end_sentence(&mut self) {
        self.text.extend((!self.text.is_empty() && !self.text.ends_with(['|', '>'])).then_some('|'));
    }

    fn source(&mut self, text: &str) {
        self.source = text.to_owned();
    }
}

fn transcribe(input: Input, options: ReadOptions) -> mwu_runtime::Result<String> {
    let resources = Resources { memory: 256 << 20, ..Resources::default() };
    let (mut reader, mut transcript) =
        (Reader::new(vec![input], options, &resources)?, Transcript::default());
    while let Some(block) = reader.next_block()? {
        transcript.source(block.text());
        block.parse(&mut transcript)?;
    }
    Ok(transcript.text)
}

fn read(text: &str, format: Format, language: Language) -> String {
    let options = ReadOptions { format: Some(format), language: Some(language), ..Default::default() };
    transcribe(Input::Stream("in".into(), Box::new(Cursor::new(text.to_owned()))), options).unwrap()
}

fn read_batches(batches: Vec<mwu_runtime::Result<Batch>>) -> mwu_runtime::Result<String> {
    transcribe(Input::Batches("in".into(), Box::new(batches.into_iter())), ReadOptions::default())
}

#[test]
fn each_format_gives_the_spans_spacing_and_fields_that_it_has() {
    let conllu = "# global.columns = ID FORM LEMMA MISC\n# meta::genre = news\n1\tSí\tsí\t_\n\n# newdoc id = a\n\
        # meta::year = 1961\n1\t(\t_\tSpaceAfter=No\n2-3\tdel\t_\tSpaceAfter=No\n2\tde\t_\t_\n3\tel\t_\t_\n4\t)\t_\t_\n5\ty\t_\t_\n";
    for (format, text, expected) in [
        (Format::Text, "  A tea\u{ad}pot, (hot).\u{c}B", "<in> A teapot[tea\u{ad}pot]+, (+hot+)+.| B|"),
        (Format::Tagged, "a/DT  b/NN", "<in>?a/DT[a/DT]?b/NN[b/NN]|"),
        (Format::Conllu, conllu, "<in genre=news> Sí//sí|<a year=1961> (+de?el+) y|"),
        (
            Format::Vertical,
            "<doc id=\"a\" by='R&amp;D x=1' n=2>\ntea\tNN\n<g/>\n,\tP\n",
            "<in><a id=a by=R&D x=1 n=2>?tea/NN+,/P|",
        ),
        (
            Format::Jsonl,
            r#"{"id": 7, "text": "Caf\u00e9!", "by": "\u00c9", "year": 1961, "list": [1], "none": null}"#,
            "<in><7 by=É year=1961> Café+!|",
        ),
    ] {
        assert_eq!(read(text, format, Language::UNDETERMINED), expected);
    }
}

#[test]
fn tagged_chinese_keeps_its_spans_over_a_line_end() {
    assert_eq!(
        read("好。我们喜欢北\n 京的 tea。", Format::Text, Language::CHINESE),
        "<in> 好/a+。/x|+我们/r+喜欢/v+北京/ns[北\n 京]+的/uj tea/eng+。/x|"
    );
}

#[test]
fn batches_give_their_tokens_or_their_prose() {
    let (mut tokens, mut prose) = (Batch::default(), Batch::default());
    tokens.document("a", &[("year", "1961")]);
    tokens.token(" New \t York", "PROPN", "_");
    tokens.token(" ", "X", "");
    tokens.token("a\0s", "NOUN", "a");
    prose.document("", &[]);
    prose.text("One, two");
    prose.text("three");
    assert_eq!(
        read_batches(vec![Ok(tokens.clone())]).unwrap(),
        "<in><a year=1961>?New York/PROPN?a\u{fffd}s/NOUN/a|"
    );
    assert_eq!(read_batches(vec![Ok(prose.clone())]).unwrap(), "<in><in> One+, two| three|");
    let mixed = read_batches(vec![Ok(tokens), Ok(prose.clone())]);
    assert!(mixed.unwrap_err().to_string().contains("both raw text and tokens"));
    assert!(matches!(read_batches(vec![Ok(prose), Err(Error::Cancelled)]), Err(Error::Cancelled)));
}
