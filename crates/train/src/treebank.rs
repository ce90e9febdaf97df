//! Reads what training needs of CoNLL-U, which is more than a corpus has: the heads, and the tokens as written.

use std::ops::Range;
use std::path::{Path, PathBuf};

use mwu_corpus::{Encoding, Input, Lines};
use mwu_runtime::{Error, IoContext, Opt, Resources, Result, message};
use mwu_tagger::Tag;

/// Training holds all its text. It is allowed this for each word, and this for each byte of a form or a lemma.
const WORD_MEMORY: u64 = 1400;
const BYTE_MEMORY: u64 = 16;

/// A word of a treebank.
#[derive(Clone, Debug)]
pub struct Word {
    pub form: String,
    /// As the treebank writes it. Empty if it has none.
    pub lemma: String,
    pub tag: Tag,
    /// The index of the word that it depends on.
    pub head: Option<usize>,
    /// Whether it modifies that word as an adjective does.
    pub is_attribute: bool,
    /// Its lemma is then that of the word that was meant.
    pub is_misspelled: bool,
    /// Where it is written. Words that do not spell their token, as `de` and `le` do not spell `du`, share its place.
    pub place: Range<usize>,
}

/// A sentence of a treebank.
#[derive(Clone, Debug, Default)]
pub struct Sentence {
    /// Its tokens, with the spaces that stood between them.
    pub text: String,
    pub words: Vec<Word>,
}

/// A sentence that is being read.
#[derive(Default)]
struct Open {
    sentence: Sentence,
    /// The place of the last token, and the indices of its words.
    token: Range<usize>,
    words: Range<usize>,
}

impl Open {
    fn push_token(&mut self, form: &str, misc: &str, words: usize) {
        let Sentence { text, words: known } = &mut self.sentence;
        (self.token, self.words) =
            (text.len()..text.len() + form.len(), known.len()..known.len().saturating_add(words));
        text.push_str(form);
        text.extend((!misc.contains("SpaceAfter=No")).then_some(' '));
    }

    fn push_line(&mut self, line: &str) -> Result<(), String> {
        let columns: Vec<&str> =
            line.trim_end_matches('\t').split('\t').map(|cell| cell.trim_matches(' ')).collect();
        let [id, form, lemma, tag, _, features, head, relation, _, misc] = columns[..] else {
            return Err(format!("expected the 10 columns of CoNLL-U between tabs, found {}", columns.len()));
        };
        let number = |text: &str| text.parse::<usize>().map_err(|_| "the ID is not a number".to_owned());
        if id.contains('.') {
            return Ok(());
        } else if form.is_empty() {
            return Err("the form is empty".into());
        } else if let Some((first, last)) = id.split_once('-') {
            self.push_token(form, misc, number(last)?.saturating_sub(number(first)?).saturating_add(1));
            return Ok(());
        } else if number(id)? != self.sentence.words.len() + 1 {
            return Err(format!(
                "expected word {}; a blank line ends a sentence",
                self.sentence.words.len() + 1
            ));
        }
        let tag = Tag::named(tag).ok_or_else(|| {
            format!("the fourth column must have a universal tag such as NOUN, and has {tag:?}")
        })?;
        if !self.words.contains(&self.sentence.words.len()) {
            self.push_token(form, misc, 1);
        }
        // Some treebanks have lost their spacing, and the tokeniser knows `l'` only before its word.
        let is_elided = matches!(tag, Tag::Det | Tag::Adp | Tag::Pron) && form.ends_with(['\'', '’']);
        if is_elided && self.sentence.words.len() + 1 == self.words.end {
            self.sentence.text.truncate(self.token.end);
        }
        self.sentence.words.push(Word {
            form: form.into(),
            lemma: if lemma == "_" { "" } else { lemma }.into(),
            tag,
            head: number(head).ok().and_then(|head| head.checked_sub(1)),
            is_attribute: relation == "amod",
            is_misspelled: features.contains("Typo=Yes"),
            place: self.token.clone(),
        });
        if let Some(words) = self.sentence.words.get_mut(self.words.clone())
            && words.iter().map(|word| &*word.form).collect::<String>()
                == self.sentence.text[self.token.clone()]
        {
            words.iter_mut().fold(self.token.start, |start, word| {
                word.place = start..start + word.form.len();
                word.place.end
            });
        }
        Ok(())
    }
}

/// The CoNLL-U files of a folder, by name. A treebank's folder also has its licence and its raw text.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.at(folder)?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.contains(".conllu") && !name.starts_with('.')
    });
    files.sort();
    if files.is_empty() {
        return Err(Error::input(format!(
            "{}: the folder has no .conllu file; name the treebank's files",
            folder.display()
        )));
    }
    Ok(files)
}

/// The sentences of CoNLL-U files, or of folders of them. It refuses more than the budget can train on.
pub fn read(paths: &[PathBuf], encoding: Encoding, resources: &Resources) -> Result<Vec<Sentence>> {
    let (mut sentences, mut needed) = (Vec::new(), 0);
    for path in paths {
        for file in if path.is_dir() { files_in(path)? } else { vec![path.clone()] } {
            let (input, before) = (Input::from(&file), sentences.len());
            let name = input.name();
            let (mut lines, mut open) = (Lines::open(input, encoding)?, Open::default());
            loop {
                let line = lines.next_untrimmed()?;
                if let Some(line) = line.filter(|line| !line.trim().is_empty()) {
                    if !line.starts_with('#') {
                        let text: usize = line.split('\t').skip(1).take(2).map(str::len).sum();
                        needed += WORD_MEMORY + BYTE_MEMORY * text as u64;
                        open.push_line(line)
                            .map_err(|problem| lines.error(format!("{problem}; mend that line")))?;
                    }
                } else {
                    let sentence = std::mem::take(&mut open).sentence;
                    sentences.extend((!sentence.words.is_empty()).then_some(sentence));
                    if line.is_none() {
                        break;
                    }
                    crate::check(resources)?;
                }
                if needed > resources.data_memory() {
                    return Err(Error::capacity(message!(
                        "{name}: training needs about 1.5 GiB for each million words; raise {}, or give less text",
                        Opt::Memory
                    )));
                }
            }
            // Some treebanks come without their text, for want of a licence, and have `_` for each form.
            if sentences[before..]
                .iter()
                .flat_map(|sentence: &Sentence| &sentence.words)
                .all(|word| word.form == "_")
            {
                return Err(Error::input(format!(
                    "{name}: it has no words; give a treebank in CoNLL-U with its text"
                )));
            }
        }
    }
    Ok(sentences)
}
