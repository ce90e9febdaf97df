//! Building and opening an index, and what it says of itself.

use std::path::Path;

use mwu_corpus::Model;
use mwu_runtime::{Opt, format_size, message};
use mwu_values::counted;

use crate::{
    BuildOptions, BuildReport, DocumentInfo, Error, FieldValues, Info, Input, Language, Message, Purpose,
    ReadOptions, Resources, Result, RowSink, Skipped, Sources, Survey, Value, View,
};

/// An index as it was when it was opened: a later build or append does not disturb it. Threads may share one.
pub struct Index {
    pub(crate) core: mwu_index_core::Index,
    built: Option<BuildReport>,
    sources: Sources,
}

/// The inputs of a corpus, among which there may be no index.
pub(crate) fn corpus(inputs: impl IntoIterator<Item: Into<Input>>) -> Result<Vec<Input>> {
    let check = |input: Input| match &input {
        Input::Path(path) if Index::exists(path) => Err(Error::input(format!(
            "{}: this is an index, not a corpus; give text, or one index alone",
            path.display()
        ))),
        _ => Ok(input),
    };
    inputs.into_iter().map(Into::into).map(check).collect()
}

/// The language, and what its model added.
fn language_note(survey: &Survey, skipped: Skipped) -> Option<Message> {
    let added = match (survey.got_tags, survey.got_lemmas) {
        (true, true) => "; added tags and lemmas",
        (true, false) => "; added tags",
        (false, true) => "; added lemmas",
        (false, false) => "",
    };
    let name = Some(survey.language.name()).filter(|_| survey.language != Language::UNDETERMINED)?;
    Some(match survey.second_language.filter(|_| skipped.judged_bytes == 0) {
        Some((second, percent)) => message!(
            "The language is {name}{added}. About {percent}% of the text is {}; see {} and {}.",
            second.name(),
            Opt::OnlyLanguage,
            Opt::Language
        ),
        None => message!("The language is {name}{added}."),
    })
}

/// Why an index has no tags, unless it was meant to have none.
fn untagged_note(survey: &Survey, options: &ReadOptions) -> Option<Message> {
    let has_model = Model::SHIPPED.contains(&survey.language.code());
    match survey.language {
        _ if !survey.is_untagged || options.no_tags => None,
        Language::UNDETERMINED if survey.kinds.iter().any(|kind| kind.is_raw()) => Some(message!(
            "The language could not be told, so the text has no tags; name it with {}.",
            Opt::Language
        )),
        Language::UNDETERMINED | Language::CHINESE => None,
        language if has_model => Some(message!(
            "Input that comes in tokens gets tags only with {}.",
            Opt::Language.set_to(language.code())
        )),
        language => Some(message!(
            "No model for {} is built in, so the text has no tags; see {}.",
            language.name(),
            Opt::Model
        )),
    }
}

/// What the inputs were taken for, and what was passed over.
pub(crate) fn reading_notes(survey: &Survey, skipped: Skipped) -> Vec<Message> {
    let mut notes = Vec::new();
    let formats =
        survey.formats.iter().map(|(format, &files)| format!("{} as {format}", counted(files, "file")));
    if !survey.formats.is_empty() {
        notes.push(message!("Read {}.", formats.collect::<Vec<_>>().join(", ")));
    }
    notes.extend(language_note(survey, skipped));
    if skipped.judged_bytes > 0 {
        let percent = 100.0 * skipped.foreign_bytes as f64 / skipped.judged_bytes as f64;
        notes.push(message!(
            "Left out {} in other languages, {percent:.1}% of the text.",
            counted(skipped.foreign_paragraphs, "paragraph")
        ));
    }
    for (verb, named, noun, which) in [
        ("Skipped", &survey.skipped, "file", ""),
        ("Skipped", &survey.repeated, "file", " that had been read already"),
        ("Skipped all or part of", &survey.unreadable, "file", " that could not be read"),
        ("Found no running text in", &survey.empty, "file", ""),
        ("Found no document for", &survey.metadata.unmatched(), "row", " of the metadata"),
    ] {
        if named.count > 0 {
            let more = if named.count > named.names.len() as u64 { ", …" } else { "" };
            notes.push(message!(
                "{verb} {}{which}: {}{more}",
                counted(named.count, noun),
                named.names.join(", ")
            ));
        }
    }
    if skipped.untagged_tokens > 0 {
        notes.push(message!("Kept {} without a tag.", counted(skipped.untagged_tokens, "token")));
    }
    if skipped.errors > 0 {
        notes.push(message!(
            "Skipped {} (malformed lines or overlong tokens).",
            counted(skipped.errors, "error")
        ));
    }
    if survey.ignored_dictionary {
        notes.push(message!("No input was raw Chinese, so {} was not used.", Opt::Dictionary));
    }
    notes
}

impl Index {
    /// Indexes files, folders or streams in the folder `path`. If anything fails, what was there is still there.
    ///
    /// It reads the corpus once, on all threads, and writes about 10 bytes a token, 20 with tags, and 25 with
    /// lemmas too.
    ///
    /// ```
    /// use mwu::{BuildOptions, Existing, Index, Input, Resources};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("tea.mwu");
    /// let text = |text: &'static str| [Input::Stream("notes".into(), Box::new(text.as_bytes()))];
    /// let resources = Resources { memory: 256 << 20, ..Resources::default() };
    /// Index::build(text("Green tea is hot."), &path, &BuildOptions::default(), &resources)?;
    ///
    /// let append = BuildOptions { existing: Existing::Append, ..Default::default() };
    /// let index = Index::build(text("We like green tea."), &path, &append, &resources)?;
    /// assert_eq!(index.count("green tea")?, 2);
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn build(
        inputs: impl IntoIterator<Item: Into<Input>>,
        path: impl AsRef<Path>,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<Self> {
        let built = mwu_index_core::Index::build(corpus(inputs)?, path.as_ref(), options, resources)?;
        Ok(Self { built: Some(built), ..Self::open(path, resources)? })
    }

    /// As [`build`](Self::build), but among the scratch files in `folder`, or in the `temp_dir` of `resources`. The
    /// index goes when it and its results have been dropped.
    pub fn temporary(
        inputs: impl IntoIterator<Item: Into<Input>>,
        folder: impl AsRef<Path>,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<Self> {
        Self::temporary_for(Purpose::Queries, inputs, folder, options, resources)
    }

    /// As [`temporary`](Self::temporary), with only the parts that `purpose` needs.
    pub fn temporary_for(
        purpose: Purpose,
        inputs: impl IntoIterator<Item: Into<Input>>,
        folder: impl AsRef<Path>,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<Self> {
        let inputs = corpus(inputs)?;
        let sources = Sources::new(resources).with_corpus(&inputs, &options.read);
        let (core, built) =
            mwu_index_core::Index::temporary_for(purpose, inputs, folder.as_ref(), options, resources)?;
        Ok(Self { core, built: Some(built), sources })
    }

    /// Opens an index. It checks the size and the version of every file, and holds only the manifest in memory.
    /// Every later call stays within `resources`.
    pub fn open(path: impl AsRef<Path>, resources: &Resources) -> Result<Self> {
        let core = mwu_index_core::Index::open(path.as_ref(), resources)?;
        Ok(Self { core, built: None, sources: Sources::new(resources).with([path]) })
    }

    /// Whether `path` is the folder of an index, though that may be unfinished or damaged.
    pub fn exists(path: impl AsRef<Path>) -> bool {
        mwu_index_core::Index::exists(path.as_ref())
    }

    /// The same index, as it was when it was opened, within other resources. It opens no file.
    pub fn with_resources(&self, resources: &Resources) -> Self {
        self.with_core(self.core.with_resources(resources))
    }

    pub(crate) fn with_core(&self, core: mwu_index_core::Index) -> Self {
        Self { core, built: self.built.clone(), sources: self.sources.clone() }
    }

    /// The same index, answering by forms or by lemmas. An index of a corpus that has lemmas holds both, and opens with
    /// the lemmas in view if it was built with `lemmas`. It opens no file, and fails if the index lacks that layer.
    ///
    /// ```
    /// use mwu::{Index, Input, View};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("verbs.mwu");
    /// let rows = b"1\tgave\tgive\tVERB\t_\t_\t_\t_\t_\t_\n2\tup\tup\tADP\t_\t_\t_\t_\t_\t_\n";
    /// let text = Input::Stream("verbs.conllu".into(), Box::new(&rows[..]));
    /// let index = Index::build([text], &path, &Default::default(), &Default::default())?;
    /// assert_eq!(index.count("gave up")?, 1);
    /// assert_eq!(index.with_view(View::Lemmas)?.count("give up")?, 1);
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn with_view(&self, view: View) -> Result<Self> {
        Ok(self.with_core(self.core.with_view(view)?))
    }

    /// The language of the corpus, as it was named or told.
    pub fn language(&self) -> Language {
        self.core.language()
    }

    /// What its calls may use.
    pub fn resources(&self) -> &Resources {
        self.core.resources()
    }

    /// What a result of this index must not replace: its own files, or the corpus of a temporary one.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What the build met in its inputs. There is nothing for an index that was only opened.
    pub fn build_report(&self) -> Option<&BuildReport> {
        self.built.as_ref()
    }

    /// The [`build_report`](Self::build_report) and the totals, in sentences for a user.
    pub fn notes(&self) -> Result<Vec<Message>> {
        let Some(built) = &self.built else { return Ok(Vec::new()) };
        let (info, mut notes) = (self.info()?, reading_notes(&built.survey, built.skipped));
        notes
            .extend(info.reading.as_ref().and_then(|reading| untagged_note(&built.survey, &reading.options)));
        if built.duplicates > 0 {
            notes.push(message!("Dropped {}.", counted(built.duplicates, "repeated sentence")));
        }
        if built.left_out_lemmas {
            let without = built.survey.without_lemmas.as_deref().unwrap_or("its earlier text");
            notes.push(message!("The index keeps no lemmas, since {without} has none."));
        }
        let totals = info.totals;
        let sizes = [
            (totals.documents, "document"),
            (totals.sentences, "sentence"),
            (totals.tokens, "token"),
            (info.tags as u64, "tag"),
        ];
        notes
            .push(message!("The corpus has {}.", sizes.map(|(count, noun)| counted(count, noun)).join(", ")));
        if !self.core.is_temporary() {
            notes.push(message!("Wrote {} ({}).", self.core.path().display(), format_size(info.bytes)));
        }
        Ok(notes)
    }

    /// Sizes and totals, from the manifest and the list of tags.
    pub fn info(&self) -> Result<Info> {
        self.core.info()
    }

    /// The fields of the documents by name, each with its values. It reads the fields of all documents, but no words.
    pub fn field_values(&self) -> Result<Vec<FieldValues>> {
        self.core.snapshot().field_values()
    }

    /// Writes the [`info`](Self::info) as a table, and then a row `field:NAME` with the commonest values of each field.
    pub fn write_info(&self, sink: &mut impl RowSink) -> Result<()> {
        self.info()?.write(sink)?;
        self.field_values()?.iter().try_for_each(|field| {
            sink.row([&format!("field:{}", field.name), &field.describe()].map(|text| Value::Text(text)))
        })
    }

    /// Each tag with its frequency, the commonest first. It reads only the list of tags.
    pub fn tags(&self) -> Result<Vec<(&str, u64)>> {
        let names = self.core.tagset()?.iter().map(|(_, tag)| tag);
        let mut tags: Vec<_> = names.zip(self.core.snapshot().tag_counts()?).collect();
        tags.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Ok(tags)
    }

    /// Calls `each` with the name and the number of tokens of every document. It reads all words once.
    pub fn documents(&self, each: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
        self.core.snapshot().for_each_document(each)
    }

    /// As [`documents`](Self::documents), with their fields. It holds those of one document at a time.
    pub fn documents_with_fields(&self, each: impl FnMut(DocumentInfo) -> Result<()>) -> Result<()> {
        self.core.snapshot().for_each_document_with_fields(each)
    }

    /// Writes a table with a row for each field of each document.
    pub fn write_fields(&self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(&["document", "field", "value"])?;
        self.documents_with_fields(|DocumentInfo { name, fields, .. }| {
            fields.iter().try_for_each(|field| sink.row([name, field.name, &field.value].map(Value::Text)))
        })
    }

    /// Writes the [`tags`](Self::tags) as a table.
    pub fn write_tags(&self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(&["tag", "freq"])?;
        self.tags()?
            .into_iter()
            .try_for_each(|(tag, count)| sink.row([Value::Text(tag), Value::Count(count)]))
    }

    /// Writes the [`documents`](Self::documents) as a table.
    pub fn write_documents(&self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(&["document", "tokens"])?;
        self.documents(|name, tokens| sink.row([Value::Text(name), Value::Count(tokens)]))
    }

    /// Reads every byte, in little memory, and fails with the name of a file that has changed.
    pub fn verify(&self) -> Result<()> {
        self.core.verify()
    }
}
