//! Writes a corpus with its tags and lemmas.

use mwu_runtime::{Opt, message};
use mwu_values::counted;

use crate::annotate::put_text;
use crate::index::{corpus, reading_notes};
use crate::{Destination, Error, Input, Language, Message, ReadOptions, Resources, Result, Sources, Target};

/// What [`tag`] did.
#[derive(Clone, Debug)]
pub struct Tagged {
    /// The language, as it was named or told.
    pub language: Language,
    /// The sentences that it wrote.
    pub sentences: u64,
    /// Their tokens.
    pub tokens: u64,
    /// What the inputs were taken for and what was written, in sentences for a user.
    pub notes: Vec<Message>,
}

/// Writes a corpus to `target` as CoNLL-U, with a model's tags and lemmas in place of any that it has.
///
/// It streams the corpus once, on all threads.
///
/// ```
/// use mwu::{Input, ReadOptions, Target};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let output = folder.path().join("letter.conllu");
/// let text = Input::Stream("letter".into(), Box::new(&b"She gave it up."[..]));
/// let english = ReadOptions { language: "en".parse().ok(), ..Default::default() };
/// mwu::tag([text], &english, &Target::file(&output), &Default::default())?;
/// assert!(std::fs::read_to_string(output).unwrap().contains("2\tgave\tgive\tVERB"));
/// # Ok::<(), mwu::Error>(())
/// ```
pub fn tag(
    inputs: impl IntoIterator<Item: Into<Input>>,
    options: &ReadOptions,
    target: &Target,
    resources: &Resources,
) -> Result<Tagged> {
    for (option, is_given) in
        [(Opt::NoTags, options.no_tags), (Opt::Lemmas, options.lemmas), (Opt::Xpos, options.xpos)]
    {
        if is_given {
            return Err(Error::Usage(message!(
                "tag always writes forms, lemmas and UPOS; leave out {}",
                option
            )));
        }
    }
    crate::annotate::extension(target.path(), ".conllu")?;
    let inputs = corpus(inputs)?;
    let sources = Sources::new(resources).with_corpus(&inputs, options).for_output_like_a_corpus();
    let (mut destination, is_terminal) = (Destination::open(target, &sources)?, target.is_terminal());
    let summary = mwu_annotate::tag(inputs, options, resources, |bytes| {
        put_text(bytes, &mut destination, is_terminal, resources)
    })?;
    destination.finish()?;
    let (sentences, tokens) = (summary.sentences, summary.tokens);
    let mut notes = reading_notes(&summary.survey, summary.skipped);
    notes.push(message!("Wrote {} in {}.", counted(tokens, "token"), counted(sentences, "sentence")));
    Ok(Tagged { language: summary.survey.language, sentences, tokens, notes })
}
