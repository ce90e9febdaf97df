//! How a corpus writes the units that a person typed: with which tokens, and as which lemmas.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_corpus::{Normaliser, is_punctuation, is_unspaced, split_prose, with_elisions_joined};
use mwu_expression::{ELLIPSIS, Expression, Roles, Variants};
use mwu_index_core::{Flow, Index, Passage, Query};
use mwu_runtime::{Error, Result};
use mwu_values::Unit;
use serde::{Deserialize, Serialize};

use super::Key;

/// Normalised words. `None` is a gap.
pub(super) type Words = Vec<Option<String>>;

/// The most words in the queries that are counted at once.
const WORDS_AT_ONCE: usize = 4096;
/// The most words in a unit of which some may be one token with spaces in it.
const MAX_JOINED: usize = 10;
/// The most lemmas that are kept for a spelling, and the most sequences of them that are tried for a unit.
const MAX_LEMMAS: usize = 8;
const MAX_READINGS: usize = 64;

/// A unit as the corpus has it, or else as it was typed.
#[derive(Serialize, Deserialize)]
pub(super) struct Form {
    pub words: Words,
    pub occurs: bool,
    /// Whether its words and gaps match punctuation.
    pub keep_punctuation: bool,
    /// What it is a form of, where rows are expressions. It then occurs if any variant does.
    pub expression: Option<Expression>,
}

impl Form {
    pub fn typed(unit: &Unit, normaliser: &mut Normaliser) -> Self {
        let words = unit.words().map(|word| Some(normaliser.normalise(&word?).to_owned())).collect();
        Self { words, occurs: false, keep_punctuation: false, expression: None }
    }

    pub fn words(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        self.words.iter().map(Option::as_deref)
    }

    pub fn query(&self) -> Query {
        Query::of_words(self.words(), self.keep_punctuation)
    }

    /// The query for all that its row counts.
    pub fn whole_query(&self, roles: &Arc<Roles>) -> Query {
        self.expression
            .clone()
            .map_or_else(|| self.query(), |expression| expression.apply(self.query(), roles))
    }

    pub fn is_verbal(&self) -> bool {
        self.expression.as_ref().is_some_and(Expression::is_verbal)
    }

    pub fn key(&self, normaliser: &mut Normaliser) -> Key {
        Key::new(self.words(), normaliser)
            .of_expression(self.expression.as_ref().and_then(Expression::identity))
    }

    /// About the bytes that it takes while it is resolved, its lemmas included.
    pub fn memory(&self) -> u64 {
        self.words().map(|word| 256 + 3 * word.map_or(0, str::len) as u64).sum::<u64>() + 64
    }

    /// Its start, for a message.
    pub fn quoted(&self) -> String {
        let text = Unit::from_words(self.words()).to_string();
        let end = text.floor_char_boundary(60);
        format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
    }
}

/// Gives each form the words with which the corpus has it. Those that were typed come first.
pub(super) fn resolve(index: &Index, forms: &mut [Form], keep_punctuation: bool) -> Result<()> {
    adopt(index, forms, keep_punctuation, |words| Ok(vec![words.clone()]))?;
    adopt(index, forms, keep_punctuation, |words| retokenised(index, words))?;
    if index.snapshot().has_lemmas() && forms.iter().any(|form| !form.occurs) {
        let lemmas = lemmas(index, forms)?;
        adopt(index, forms, keep_punctuation, |words| {
            Ok([words, &as_prose(words)].into_iter().flat_map(|words| readings(words, &lemmas)).collect())
        })?;
    }
    Ok(())
}

/// Gives each of some resolved forms its expression.
pub(super) fn widen(
    index: &Index,
    variants: &Variants,
    forms: &mut [Form],
    keep_punctuation: bool,
) -> Result<()> {
    for form in forms.iter_mut().filter(|form| !form.occurs) {
        match index.parse_words(&Unit::from_words(form.words()).to_query(), true) {
            Ok(query) => form.words = query.slots().map(|(word, _)| word.map(String::from)).collect(),
            // What is too long for a query stays as it was typed.
            Err(Error::Usage(_)) => {}
            Err(error) => return Err(error),
        }
        let has_punctuation = form.words().flatten().any(is_punctuation);
        form.keep_punctuation = keep_punctuation || has_punctuation;
    }
    let expressions = variants.read(index, &forms.iter().map(Form::query).collect::<Vec<_>>())?;
    for (form, expression) in forms.iter_mut().zip(expressions) {
        form.words.retain(|word| !(expression.is_verbal() && word.as_deref() == Some(ELLIPSIS)));
        form.expression = Some(expression);
    }
    let mut open: Vec<_> = forms.iter_mut().filter(|form| !form.occurs || form.is_verbal()).collect();
    let counts =
        index.count(&open.iter().map(|form| form.whole_query(variants.roles())).collect::<Vec<_>>())?;
    for (form, count) in open.iter_mut().zip(counts) {
        // Words that occur but match no verbal expression, as across a clause's end, still have their own row.
        form.expression.take_if(|_| count == 0 && form.occurs);
        form.occurs |= count > 0;
    }
    Ok(())
}

/// Each form that is not found yet becomes the commonest of its `variants`, if any occurs. A variant is counted
/// across punctuation where that was asked for, or where it occurs in no other way.
fn adopt(
    index: &Index,
    forms: &mut [Form],
    keep_punctuation: bool,
    mut variants: impl FnMut(&Words) -> Result<Vec<Words>>,
) -> Result<()> {
    let mut open = forms.iter_mut().filter(|form| !form.occurs).peekable();
    while open.peek().is_some() {
        let (mut batch, mut held) = (Vec::new(), 0);
        while held < WORDS_AT_ONCE
            && let Some(form) = open.next()
        {
            let mut tried = Vec::new();
            for words in variants(&form.words)? {
                held += 2 * words.len();
                if !keep_punctuation {
                    tried.push(Form {
                        words: words.clone(),
                        occurs: true,
                        keep_punctuation,
                        expression: None,
                    });
                }
                tried.push(Form { words, occurs: true, keep_punctuation: true, expression: None });
            }
            held += 1;
            batch.push((form, tried));
        }
        let queries: Vec<_> = batch.iter().flat_map(|(_, tried)| tried).map(Form::query).collect();
        let mut counts = index.count(&queries)?.into_iter();
        for (form, tried) in batch {
            let found = tried.into_iter().zip(&mut counts).filter(|&(_, count)| count > 0);
            let best = found.min_by_key(|(variant, count)| (variant.keep_punctuation, u64::MAX - count));
            if let Some((variant, _)) = best {
                *form = variant;
            }
        }
    }
    Ok(())
}

/// As raw text is split: `washington, d.c.` has a comma for a token.
fn as_prose(words: &Words) -> Words {
    let split = |word: &Option<String>| match word {
        Some(word) if !word.chars().all(char::is_alphanumeric) => {
            split_prose(word).into_iter().map(Some).collect()
        }
        _ => vec![word.clone()],
    };
    words.iter().flat_map(split).collect()
}

/// The same text in other tokens.
fn retokenised(index: &Index, words: &Words) -> Result<Vec<Words>> {
    let mut all = vec![as_prose(words), with_elisions_joined(words.clone())];
    if words.iter().flatten().any(|word| word.contains(is_unspaced)) {
        all.push(segmented(index, words)?);
    }
    for start in (0..words.len()).filter(|_| words.len() <= MAX_JOINED) {
        for end in (start + 2..=words.len()).take_while(|&end| !words[start..end].contains(&None)) {
            let joined = words[start..end].iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" ");
            all.push([&words[..start], &[Some(joined)], &words[end..]].concat());
        }
    }
    all.retain(|variant| variant != words && variant.iter().any(Option::is_some));
    Ok(all)
}

/// Text without spaces in the corpus's own words, wherever its list put spaces.
fn segmented(index: &Index, words: &Words) -> Result<Words> {
    let mut all = Vec::new();
    for run in words.split(Option::is_none) {
        let text: String = run.iter().flatten().map(String::as_str).collect();
        if !text.is_empty() {
            let escaped = Unit::from_words([Some(text.replace(char::is_whitespace, ""))]).to_query();
            all.extend(index.parse_words(&escaped, true)?.slots().map(|(word, _)| word.map(String::from)));
        }
        all.push(None);
    }
    all.pop();
    Ok(all)
}

/// The lemmas of each word of the forms that are not found yet. An index has no table of them, so this reads
/// its whole text.
fn lemmas(index: &Index, forms: &[Form]) -> Result<HashMap<String, Vec<String>>> {
    let open = forms.iter().filter(|form| !form.occurs);
    let words = open.flat_map(|form| [form.words.clone(), as_prose(&form.words)]).flatten().flatten();
    let mut lemmas: HashMap<_, Vec<String>> = words.map(|word| (word, Vec::new())).collect();
    let (mut normaliser, mut passage) = (index.snapshot().normaliser(), Passage::default());
    index.for_each_occurrence(&Query::of_words([None], true), |occurrence| {
        occurrence.read(0, &mut passage)?;
        for token in &passage.node {
            if let Some(known) = lemmas.get_mut(normaliser.normalise(&token.spelling))
                && known.len() < MAX_LEMMAS
                && !known.iter().any(|lemma| **lemma == *token.word)
            {
                known.push(token.word.to_string());
            }
        }
        Ok(Flow::Continue(()))
    })?;
    Ok(lemmas)
}

/// The sequences of lemmas that `words` may spell. A word that the corpus never spells may be a lemma itself.
fn readings(words: &Words, lemmas: &HashMap<String, Vec<String>>) -> Vec<Words> {
    let mut all = vec![Vec::new()];
    for word in words {
        let choices: Words = match word.as_ref().and_then(|word| lemmas.get(word)) {
            Some(known) if !known.is_empty() => known.iter().cloned().map(Some).collect(),
            _ => vec![word.clone()],
        };
        let longer = all.iter().flat_map(|start: &Words| {
            choices.iter().map(move |choice| [start, std::slice::from_ref(choice)].concat())
        });
        all = longer.take(MAX_READINGS.min(WORDS_AT_ONCE.div_ceil(words.len()))).collect();
    }
    all
}
