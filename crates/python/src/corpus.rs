//! Python objects as a corpus. Lists of tokens are walked here; `mwu_index._inputs` reduces all other shapes to those.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use mwu::{Batch, Input};
use pyo3::intern;
use pyo3::prelude::*;

use pyo3::types::{PyIterator, PyList, PyString, PyTuple};

use crate::call::Mailbox;
use crate::errors::InputError;

#[derive(FromPyObject)]
pub enum Corpus {
    Paths(Vec<PathBuf>),
    /// A `mwu_index._inputs.Stream`.
    Stream(Py<PyAny>),
}

impl Corpus {
    pub fn inputs(self, mailbox: &Mailbox) -> Vec<Input> {
        let stream = match self {
            Self::Paths(paths) => return paths.iter().map(Input::from).collect(),
            Self::Stream(stream) => Arc::new(stream),
        };
        let (mailbox, mut walk) = (mailbox.clone(), Walk::default());
        let next = move || {
            let stream = stream.clone();
            let filled = mailbox.ask(move |py| Ok((walk.fill(stream.bind(py))?, walk)));
            let keep = |(batch, later): (Batch, Walk)| {
                walk = later;
                (!batch.is_empty()).then_some(batch)
            };
            filled.map(keep).transpose()
        };
        vec![Input::Batches("the iterable".into(), Box::new(std::iter::from_fn(next)))]
    }
}

/// Half a surrogate pair is no character, and becomes a question mark.
#[inline(always)]
pub fn text_of<'a>(text: &'a Bound<PyString>) -> PyResult<Cow<'a, str>> {
    text.to_str().map(Cow::from).or_else(|_| without_surrogates(text).map(Cow::from))
}

#[cold]
fn without_surrogates(text: &Bound<PyString>) -> PyResult<String> {
    text.call_method1("encode", ("utf-8", "replace"))?.call_method0("decode")?.extract()
}

/// How far a stream has been read.
#[derive(Clone, Copy, Default)]
struct Walk {
    /// The items that have been taken from it.
    number: u64,
    /// Whether its first token has a tag.
    is_tagged: Option<bool>,
    /// The tokens of its `pending` sentence that are in earlier batches.
    done: usize,
}

impl Walk {
    /// The next batch, which is empty at the end.
    fn fill(&mut self, stream: &Bound<PyAny>) -> PyResult<Batch> {
        let (py, mut batch) = (stream.py(), Batch::default());
        let mut items = stream.getattr("items")?.cast_into::<PyIterator>()?;
        // The parts that are left of the last item, the next one last.
        let pending = stream.getattr("pending")?.cast_into::<PyList>()?;
        while batch.len() < Batch::FULL {
            let part = if pending.is_empty() {
                let Some(item) = items.next().transpose()? else { break };
                self.number += 1;
                if !item.is_exact_instance_of::<PyList>() {
                    stream.call_method1(intern!(py, "expand"), (item, self.number))?;
                    continue;
                }
                item
            } else {
                pending.call_method0(intern!(py, "pop"))?
            };
            match part.cast::<PyList>() {
                Ok(sentence) if !self.add_sentence(sentence, stream, &mut batch)? => {
                    pending.append(sentence)?
                }
                Ok(_) => {}
                Err(_) => add_document(&part, &mut batch)?,
            }
        }
        Ok(batch)
    }

    /// Returns whether the sentence has ended. One that outgrows the batch goes on in the next.
    fn add_sentence(
        &mut self,
        sentence: &Bound<PyList>,
        stream: &Bound<PyAny>,
        batch: &mut Batch,
    ) -> PyResult<bool> {
        for token in sentence.iter().skip(self.done) {
            if batch.len() >= 2 * Batch::FULL {
                return Ok(false);
            }
            self.done += 1;
            if let Ok(word) = token.cast_exact::<PyString>() {
                self.add_token(&text_of(word)?, "", "", batch)?;
            } else if !self.add_tuple(&token, batch)? {
                let parts = stream.call_method1(intern!(stream.py(), "parts"), (token, self.number))?;
                let [word, tag, lemma]: [Bound<PyString>; 3] = parts.extract()?;
                self.add_token(&text_of(&word)?, &text_of(&tag)?, &text_of(&lemma)?, batch)?;
            }
        }
        self.done = 0;
        batch.end_sentence();
        Ok(true)
    }

    /// Adds the token if it is a tuple of two or three plain strings, and says whether it was.
    #[inline]
    fn add_tuple(&mut self, token: &Bound<PyAny>, batch: &mut Batch) -> PyResult<bool> {
        let Ok(tuple) = token.cast_exact::<PyTuple>() else { return Ok(false) };
        let part = |place| <&str>::extract(tuple.get_borrowed_item(place).ok()?).ok();
        let parts = match tuple.len() {
            2 => (part(0), part(1), Some("")),
            3 => (part(0), part(1), part(2)),
            _ => return Ok(false),
        };
        let (Some(word), Some(tag), Some(lemma)) = parts else { return Ok(false) };
        self.add_token(word, tag, lemma, batch).map(|()| true)
    }

    #[inline(always)]
    fn add_token(&mut self, word: &str, tag: &str, lemma: &str, batch: &mut Batch) -> PyResult<()> {
        let has_tag = !tag.is_empty();
        if self.is_tagged != Some(has_tag)
            && !word.trim().is_empty()
            && !*self.is_tagged.get_or_insert(has_tag)
            && has_tag
        {
            let problem =
                format!("sentence {} has tags, but the first has none; tag all, or none", self.number);
            return Err(InputError::new_err(problem));
        }
        batch.token(word, tag, lemma);
        Ok(())
    }
}

/// `document` is a `mwu_index._inputs.Document`.
fn add_document(document: &Bound<PyAny>, batch: &mut Batch) -> PyResult<()> {
    type Text<'py> = Bound<'py, PyString>;
    let (name, fields, text): (Text, Vec<(Text, Text)>, Option<Text>) = document.extract()?;
    let fields: Vec<_> =
        fields.iter().map(|(name, value)| Ok((text_of(name)?, text_of(value)?))).collect::<PyResult<_>>()?;
    batch.document(
        &text_of(&name)?,
        &fields.iter().map(|(name, value)| (&**name, &**value)).collect::<Vec<_>>(),
    );
    if let Some(text) = text {
        batch.text(&text_of(&text)?);
    }
    Ok(())
}
