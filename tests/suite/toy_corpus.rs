//! Random documents with words, lemmas, tags and fields, for tests that compare with brute force.

use fastrand::Rng;
use mwu::{BuildOptions, Index, Input, Resources, Units};

use crate::properties::cell;

/// A word, its lemma and its tag.
pub type Token = [&'static str; 3];

pub const TOKENS: [Token; 14] = [
    ["give", "give", "VERB"],
    ["gave", "give", "VERB"],
    ["given", "give", "ADJ"],
    ["giver", "giver", "NOUN"],
    ["up", "up", "ADP"],
    ["up", "up", "ADV"],
    ["the", "the", "DET"],
    ["hand", "hand", "NOUN"],
    ["hands", "hand", "NOUN"],
    ["hand", "hand", "VERB"],
    ["été", "été", "NOUN"],
    ["it", "it", "PRON"],
    [",", ",", "PUNCT"],
    ["rare", "rare", "PUNCT"],
];

pub fn is_word(token: &Token) -> bool {
    token[0] != ","
}

#[derive(Clone)]
pub struct Document {
    pub name: String,
    pub folder: &'static str,
    /// It may be empty.
    pub genre: &'static str,
    pub year: u32,
    pub sentences: Vec<Vec<Token>>,
}

/// Some sentences are too long for a small shard.
pub fn random_documents(random: &mut Rng) -> Vec<Document> {
    let document = |number: usize| {
        let mut sentence = || {
            let len = if random.u8(..8) == 0 { random.usize(20..70) } else { random.usize(1..9) };
            (0..len)
                .map(|_| TOKENS[random.usize(..TOKENS.len()).min(random.usize(..2 * TOKENS.len()))])
                .collect()
        };
        let sentences = (0..1 + number % 3).map(|_| sentence()).collect();
        let (folder, genre) = (["in/a", "in/b"][number / 4 % 2], ["news", "blog", "Law", ""][number % 4]);
        Document { name: format!("d{number}"), folder, genre, year: random.u32(995..1005), sentences }
    };
    (0..10).map(document).collect()
}

pub fn index(documents: &[Document], resources: &Resources) -> Index {
    let input =
        |Document { name, folder, genre, year, sentences }: &Document| {
            let mut text = format!("# newdoc id = {name}\n# meta::year = {year}\n");
            text.extend((!genre.is_empty()).then(|| format!("# meta::genre = {genre}\n")));
            for sentence in sentences {
                text.extend((1..).zip(sentence).map(|(id, [word, lemma, tag])| {
                    format!("{id}\t{word}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t_\n")
                }));
                text.push('\n');
            }
            Input::Stream(format!("{folder}/{name}.conllu"), Box::new(std::io::Cursor::new(text)))
        };
    // Executors read only files.
    let local = Resources { cluster: None, ..resources.clone() };
    let read = mwu::ReadOptions { language: Some("en".parse().unwrap()), ..Default::default() };
    Index::temporary(
        documents.iter().map(input),
        std::env::temp_dir(),
        &BuildOptions { read, ..Default::default() },
        &local,
    )
    .unwrap()
    .with_resources(resources)
}

/// The runs of tokens that a match may lie in.
pub fn runs(document: &Document, keep_punctuation: bool) -> impl Iterator<Item = &[Token]> {
    document
        .sentences
        .iter()
        .flat_map(move |sentence| sentence.split(move |token| !keep_punctuation && !is_word(token)))
}

/// Every cell of every row.
pub fn rows(units: mwu::Result<Units>) -> Vec<Vec<String>> {
    let (mut units, mut all) = (units.unwrap(), Vec::new());
    while let Some(row) = units.next_row().unwrap() {
        all.push(row.cells().map(cell).collect());
    }
    all
}

/// The document and the matched words of each line.
pub fn matches(index: &Index, query: &mwu::Query) -> Vec<(String, String)> {
    let mut all = Vec::new();
    let each = |line: mwu::ConcordanceLine| {
        all.push((line.document.to_owned(), line.node.0.replace('\t', " ")));
        Ok(())
    };
    index.concordance(query, &Default::default(), each).unwrap();
    all
}
