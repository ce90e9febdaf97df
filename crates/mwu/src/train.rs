//! Makes a model from treebanks.

use std::path::{Path, PathBuf};

use mwu_runtime::{Opt, format_size, message};
use mwu_values::counted;

use crate::{Destination, Encoding, Error, Language, Message, Resources, Result, Sources, Target};

/// What is known of the treebanks.
#[derive(Clone, Debug)]
pub struct TrainOptions {
    /// Their language, whose rules the tokeniser follows.
    pub language: Language,
    /// Their encoding.
    pub encoding: Encoding,
}

/// Writes to `target` the model that `treebanks` teach: CoNLL-U files with universal tags, or folders of them. It
/// returns what it did, in sentences for a user.
///
/// It runs on one thread and holds all the text, at about 1.5 GiB for a million words. More than the budget holds is
/// refused before training starts.
pub fn train(
    treebanks: impl IntoIterator<Item: AsRef<Path>>,
    options: &TrainOptions,
    target: &Target,
    resources: &Resources,
) -> Result<Vec<Message>> {
    let paths: Vec<PathBuf> = treebanks.into_iter().map(|path| path.as_ref().to_owned()).collect();
    if paths.is_empty() {
        return Err(Error::usage("name at least one treebank"));
    } else if target.is_terminal() {
        return Err(Error::Usage(message!("a model is not text; name a file with {}", Opt::Output)));
    }
    let mut destination = Destination::open(target, &Sources::new(resources).with(&paths))?;
    let sentences = mwu_train::read(&paths, options.encoding, resources)?;
    let model = mwu_train::train(&sentences, options.language, resources)?;
    destination.put(model.bytes())?;
    destination.finish()?;
    let mut notes = vec![message!(
        "Trained {} on {} in {}: {}.",
        model.name(),
        counted(model.training_words(), "word"),
        counted(sentences.len() as u64, "sentence"),
        format_size(model.bytes().len() as u64)
    )];
    if sentences.iter().flat_map(|sentence| &sentence.words).all(|word| word.lemma.is_empty()) {
        notes.push("The treebank has no lemmas, so each word will be its own.".into());
    }
    Ok(notes)
}
