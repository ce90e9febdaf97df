//! Writes a corpus as CoNLL-U, with the tags and lemmas of a model. Workers write the rows, and the calling thread
//! numbers the sentences.

use std::collections::HashMap;

use mwu_corpus::{
    Document, Input, Language, Needs, Pipeline, ReadOptions, Reader, Setup, Sink, Skipped, Survey, Token,
    Turn, TurnSize, is_punctuation,
};
use mwu_grammar::WordClasses;
use mwu_runtime::{Resources, Result};

use crate::pipeline::LONG_BLOCK;
use crate::write::push_number;

/// A worker sends its sentences once they have this many bytes.
const PAGE: usize = 128 << 10;
/// The pages of an ordinary block, which a worker must be able to finish while it is not its turn.
const PAGES_AHEAD: usize = 24;
/// A sentence is ended once its rows have this many bytes, since its text goes before them.
const MAX_ROWS: usize = 256 << 10;
/// A worker's block and its pages, and the least for its tagger.
const WORKER_MEMORY: u64 = 12 << 20;
const LEAST_CACHE: u64 = 2 << 20;

/// What [`tag`] met.
#[derive(Clone, Debug, Default)]
pub struct TagSummary {
    pub sentences: u64,
    pub tokens: u64,
    pub skipped: Skipped,
    pub survey: Survey,
}

/// Whole sentences, without the comments that depend on those before them.
#[derive(Default)]
struct Page {
    text: String,
    /// Where each sentence ends, and the comments of a document that starts with it.
    sentences: Vec<(usize, Option<String>)>,
    /// The comments of a document that starts after the last.
    document: Option<String>,
    tokens: u64,
    /// If it ends a block, what was passed over there, and the bytes of input that it took.
    skipped: Skipped,
    input: u64,
}

/// jieba's tags are not those of Universal Dependencies, so they go to XPOS, and their class to UPOS.
struct Jieba<'a> {
    classes: &'a WordClasses,
    known: HashMap<String, String>,
}

impl Jieba<'_> {
    fn upos(&mut self, token: Token) -> &str {
        if is_punctuation(token.form) {
            return "PUNCT";
        }
        if !self.known.contains_key(token.tag) {
            self.known.insert(token.tag.into(), self.classes.of(token.tag).to_string());
        }
        self.known[token.tag].split(' ').next().filter(|name| !name.is_empty()).unwrap_or("X")
    }
}

struct Rows<'a> {
    jieba: Option<Jieba<'a>>,
    /// The sentence under way. Its last row lacks MISC, which depends on the next token.
    text: String,
    rows: String,
    words: usize,
    has_ended: bool,
    page: Page,
    send: &'a mut dyn FnMut(Page),
}

/// No tab or line end of the corpus may become one of the format.
fn push_cell(text: &str, out: &mut String) {
    if text.bytes().any(|byte| byte < b' ') {
        out.push_str(&text.replace(char::is_control, " "));
    } else {
        out.push_str(text);
    }
}

impl Rows<'_> {
    fn end_row(&mut self, is_glued: bool) {
        if self.words == 0 {
            return;
        }
        self.rows.push_str(if is_glued { "SpaceAfter=No\n" } else { "_\n" });
        if !self.has_ended && self.rows.len() < MAX_ROWS {
            return self.text.extend((!is_glued).then_some(' '));
        }
        let page = &mut self.page;
        page.text.extend(["# text = ", &self.text, "\n", &self.rows, "\n"]);
        page.sentences.push((page.text.len(), page.document.take()));
        page.tokens += std::mem::take(&mut self.words) as u64;
        self.text.clear();
        self.rows.clear();
        if page.text.len() + page.sentences.len() * 256 >= PAGE {
            (self.send)(std::mem::take(page));
        }
    }

    fn finish_sentence(&mut self) {
        self.has_ended = true;
        self.end_row(false);
    }
}

impl Sink for Rows<'_> {
    fn document(&mut self, document: Document) {
        self.finish_sentence();
        let mut comments = String::from("# newdoc id = ");
        push_cell(document.name, &mut comments);
        for field in document.fields {
            comments.push('\n');
            push_cell(&format!("# meta::{} = {}", field.name, field.value), &mut comments);
        }
        self.page.document = Some(comments + "\n");
    }

    #[inline]
    fn token(&mut self, token: Token) {
        self.end_row(token.space_before == Some(false));
        (self.words, self.has_ended) = (self.words + 1, false);
        let (start, rows) = (self.text.len(), &mut self.rows);
        push_cell(token.form, &mut self.text);
        push_number(self.words, rows);
        rows.extend(["\t", &self.text[start..], "\t"]);
        push_cell(if token.lemma.is_empty() { token.form } else { token.lemma }, rows);
        match &mut self.jieba {
            Some(jieba) => rows.extend(["\t", jieba.upos(token), "\t", token.tag, "\t_\t_\t_\t_\t"]),
            None => rows.extend(["\t", token.tag, "\t_\t_\t_\t_\t_\t"]),
        }
    }

    fn end_sentence(&mut self) {
        self.has_ended = true;
    }
}

/// Streams `inputs` to `out` as CoNLL-U. Each call of `out` gets whole sentences, on the calling thread.
pub fn tag(
    inputs: Vec<Input>,
    options: &ReadOptions,
    resources: &Resources,
    mut out: impl FnMut(&[u8]) -> Result<()>,
) -> Result<TagSummary> {
    let setup = Setup { needs: Needs::Model, ..Setup::default() };
    let mut reader = Reader::with(inputs, options.clone(), setup, resources)?;
    let memory = resources.data_memory().saturating_sub(reader.reserve()?);
    let workers = (memory / (WORKER_MEMORY + LEAST_CACHE)).min(resources.threads as u64).max(1);
    reader.lend_to_taggers((memory / workers).saturating_sub(WORKER_MEMORY) as usize);
    let is_jieba = reader.language() == Language::CHINESE && reader.own_model().is_none();
    let classes = is_jieba.then(|| WordClasses::detect(&[], Some("pku"))).transpose()?;
    if let Some(progress) = &resources.progress {
        progress.begin("Tagging", reader.size(), "bytes");
    }
    let pipeline = Pipeline {
        workers: workers as usize,
        turn_size: &|_| TurnSize { bytes: u64::MAX, blocks: 1 },
        alone_above: LONG_BLOCK,
        turns_ahead: workers as usize,
        results_ahead: PAGES_AHEAD,
        progress: resources.progress.clone(),
    };
    let work = |turn: Turn, send: &mut dyn FnMut(Page)| {
        let jieba = classes.as_ref().map(|classes| Jieba { classes, known: HashMap::new() });
        let (text, rows, page, input, mut skipped) =
            (String::new(), String::new(), Page::default(), turn.input, Skipped::default());
        let mut rows = Rows { jieba, text, rows, words: 0, has_ended: false, page, send };
        for block in turn {
            skipped += block?.parse(&mut rows)?;
        }
        rows.finish_sentence();
        (rows.send)(Page { skipped, input, ..rows.page });
        Ok(())
    };
    let (mut summary, mut document, mut buffer) = (TagSummary::default(), None, String::new());
    pipeline.run(&mut reader, work, |page| {
        let mut start = 0;
        for (end, own) in page.sentences {
            summary.sentences += 1;
            buffer.extend(own.or(document.take()));
            buffer.push_str("# sent_id = ");
            push_number(summary.sentences as usize, &mut buffer);
            buffer.extend(["\n", &page.text[std::mem::replace(&mut start, end)..end]]);
        }
        document = page.document.or(document.take());
        summary.tokens += page.tokens;
        summary.skipped += page.skipped;
        resources.progress.iter().for_each(|progress| progress.advance(page.input));
        out(buffer.as_bytes())?;
        buffer.clear();
        Ok(())
    })?;
    Ok(TagSummary { survey: reader.survey(), ..summary })
}
