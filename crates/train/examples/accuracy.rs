//! Prints the table of accuracy in docs/languages.md.
//!
//!     cargo run --release -p mwu-train --example accuracy -- [--development] [--errors] FOLDER...
//!
//! Each folder has the treebanks of one language, and its code as name. Each treebank is cut into fifty runs of
//! sentences. Every tenth run is for the test, and another tenth for development, which never sees the first.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use mwu_corpus::{Encoding, Language};
use mwu_runtime::{Resources, Result};
use mwu_tagger::{Model, Tagger, fold};
use mwu_train::{Aligned, Fit, Sentence};

const RUNS: usize = 50;
const TEST: usize = 9;
const DEVELOPMENT: usize = 4;

#[derive(Default)]
struct Share {
    right: usize,
    all: usize,
}

impl Share {
    fn add(&mut self, is_right: bool) {
        self.right += usize::from(is_right);
        self.all += 1;
    }

    fn percent(&self) -> String {
        format!("{:.2}", 100.0 * self.right as f64 / self.all as f64)
    }
}

#[derive(Default)]
struct Scores {
    tags: Share,
    lemmas: Share,
    unseen_tags: Share,
    unseen_lemmas: Share,
    /// Of the tokens that are words of the treebank, against its own lemmas with their capitals and notation.
    word_tags: Share,
    word_lemmas: Share,
    lower_case_tags: Share,
    /// The tokens that were found, and how many of them are right.
    found: Share,
}

/// The forms that the model makes of a sentence, each with the token that it is, if it was cut rightly.
fn segmented<'a>(model: &Model, tokens: &'a [Aligned]) -> Vec<(String, Option<&'a Aligned>)> {
    let mut found = Vec::new();
    for run in tokens.chunk_by(|_, next| next.token.continues_run) {
        let (mut text, mut places) = (String::new(), Vec::new());
        for aligned in run {
            places.push((text.len(), aligned.token.word.form.len()));
            text.push_str(&aligned.token.word.form);
        }
        let mut start = 0;
        let mut add = |word: &str| {
            found.push((word.to_owned(), places.binary_search(&(start, word.len())).ok().map(|at| &run[at])));
            start += word.len();
        };
        if text.contains(mwu_corpus::is_unspaced) { model.segment(&text, add) } else { add(&text) }
    }
    found
}

fn split(folder: &Path, held_out: usize, resources: &Resources) -> Result<[Vec<Sentence>; 2]> {
    let mut files: Vec<_> = folder.read_dir().expect("a folder").map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let [mut training, mut test] = [Vec::new(), Vec::new()];
    for file in files {
        let sentences = mwu_train::read(&[file], Encoding::default(), resources)?;
        let count = sentences.len();
        for (at, sentence) in sentences.into_iter().enumerate() {
            match at * RUNS / count % 10 {
                tenth if tenth == held_out => test.push(sentence),
                TEST => {}
                _ => training.push(sentence),
            }
        }
    }
    Ok([training, test])
}

fn print_row(folder: &Path, held_out: usize, shows_errors: bool) -> Result<()> {
    let (code, resources) = (folder.file_name().unwrap_or_default().to_string_lossy(), Resources::default());
    let language: Language = code.parse().expect("a folder is named by its language");
    let [training, test] = split(folder, held_out, &resources)?;
    let model = Arc::new(mwu_train::train(&training, language, &resources)?);
    // Aligned as one, so that both parts have the same lemma for a contraction.
    let (first_test, sentences) = (training.len(), [training, test].concat());
    let aligned = mwu_train::align(&sentences, language);
    let (training, test) =
        aligned.split_at(aligned.partition_point(|tokens| tokens[0].sentence < first_test));
    let seen: HashSet<String> = training.iter().flatten().map(|found| fold(&found.token.word.form)).collect();

    let (mut tagger, mut scores) = (Tagger::new(model.clone(), 64 << 20), Scores::default());
    for tokens in test {
        let found = segmented(&model, tokens);
        let forms: Vec<&str> = found.iter().map(|(form, _)| &**form).collect();
        tagger.tag(&forms, |at, tag, lemma| {
            scores.found.add(found[at].1.is_some());
            let Some(Aligned { token, fit, sentence, .. }) = found[at].1 else { return };
            let right = &token.word;
            let (has_tag, has_lemma) = (tag == right.tag.name(), fold(lemma) == fold(&right.lemma));
            let is_unseen = !seen.contains(&fold(&right.form));
            scores.tags.add(has_tag);
            is_unseen.then(|| scores.unseen_tags.add(has_tag));
            if !right.lemma.is_empty() {
                scores.lemmas.add(has_lemma);
                is_unseen.then(|| scores.unseen_lemmas.add(has_lemma));
            }
            if let Fit::Word(word) = *fit {
                let written = &sentences[*sentence].words[word].lemma;
                scores.word_tags.add(has_tag);
                (!written.is_empty()).then(|| scores.word_lemmas.add(lemma == written));
            }
            if shows_errors && !(has_tag && has_lemma) {
                eprintln!(
                    "{code}\t{}\t{}\t{tag}\t{}\t{lemma}\t{fit:?}\t{is_unseen}",
                    right.form,
                    right.tag.name(),
                    right.lemma
                );
            }
        });
        let lower: Vec<String> = forms.iter().map(|form| form.to_lowercase()).collect();
        tagger.tag(&lower.iter().map(String::as_str).collect::<Vec<_>>(), |at, tag, _| {
            found[at]
                .1
                .iter()
                .for_each(|right| scores.lower_case_tags.add(tag == right.token.word.tag.name()));
        });
    }
    let tokens: usize = test.iter().map(Vec::len).sum();
    let Scores { tags, lemmas, unseen_tags, unseen_lemmas, word_tags, word_lemmas, lower_case_tags, found } =
        scores;
    let words = Share { right: word_tags.all, all: found.all };
    let cells = [tags, lemmas, unseen_tags, unseen_lemmas, lower_case_tags, words, word_tags, word_lemmas];
    let f1 = 2.0 * found.right as f64 / (found.all + tokens) as f64;
    let f1 = if model.segments() { format!("{f1:.3}") } else { String::new() };
    println!("| {code} | {tokens} | {} | {f1} |", cells.map(|share| share.percent()).join(" | "));
    Ok(())
}

fn main() -> Result<()> {
    let (flags, folders): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    println!(
        "| | Tokens | UPOS | Lemma | Unseen: UPOS | Lemma | Lower case: UPOS | Treebank's words | UPOS | Lemma | Word F1 |"
    );
    println!("|---|{}", "--:|".repeat(10));
    let held_out = if has("--development") { DEVELOPMENT } else { TEST };
    folders.iter().try_for_each(|folder| print_row(Path::new(folder), held_out, has("--errors")))
}
