//! What an index says of itself.

use mwu_runtime::Result;
use mwu_values::{RowSink, Value};

use crate::{Index, Reading, Totals, View};

/// Sizes, totals, and how the index was built.
#[derive(Clone, Debug)]
pub struct Info {
    pub totals: Totals,
    /// Distinct words, punctuation included.
    pub vocabulary: u64,
    /// Distinct tags.
    pub tags: usize,
    pub keep_case: bool,
    /// Whether it answers by lemma.
    pub lemmas: bool,
    pub dedupe: bool,
    pub shards: usize,
    pub bytes: u64,
    pub format_version: u32,
    /// Whether it holds lemmas, in view or not.
    pub has_lemmas: bool,
    /// Whether it knows the original spaces between tokens.
    pub has_spacing: bool,
    /// Whether any document has a field.
    pub has_fields: bool,
    /// Nothing in version 1 of the format.
    pub reading: Option<Reading>,
}

impl Info {
    /// Writes it as a table with a row for each figure and each option.
    pub fn write(&self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(&["name", "value"])?;
        let mut row = |(name, value): (&str, Value)| sink.row([Value::Text(name), value]);
        let figures = [
            ("documents", Value::Count(self.totals.documents)),
            ("sentences", Value::Count(self.totals.sentences)),
            ("tokens", Value::Count(self.totals.tokens)),
            ("words", Value::Count(self.totals.words)),
            ("vocabulary", Value::Count(self.vocabulary)),
            ("tags", Value::Count(self.tags as u64)),
            ("keep_case", Value::Flag(self.keep_case)),
            ("lemmas", Value::Flag(self.lemmas)),
            ("dedupe", Value::Flag(self.dedupe)),
            ("shards", Value::Count(self.shards as u64)),
            ("bytes", Value::Count(self.bytes)),
            ("bytes_per_token", Value::Number((100 * self.bytes / self.totals.tokens.max(1)) as f64 / 100.0)),
            ("format_version", Value::Count(self.format_version.into())),
            ("has_lemmas", Value::Flag(self.has_lemmas)),
            ("has_spacing", Value::Flag(self.has_spacing)),
            ("has_fields", Value::Flag(self.has_fields)),
        ];
        figures.into_iter().try_for_each(&mut row)?;

        let Some(Reading { options, formats, language, model, .. }) = &self.reading else { return Ok(()) };
        let texts = [
            ("format", Some(options.format.map_or("auto".into(), |format| format.to_string()))),
            ("read_as", Some(formats.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))),
            ("encoding", Some(options.encoding.name().into())),
            ("language", Some(language.code().into())),
            ("model", model.clone()),
            ("dictionary", options.dictionary.as_ref().map(|path| path.display().to_string())),
            ("columns", options.columns.map(|columns| columns.to_string())),
            ("text_field", options.text_field.clone()),
            ("metadata", options.metadata.as_ref().map(|path| path.display().to_string())),
            ("exclude", Some(options.exclude.join(", ")).filter(|patterns| !patterns.is_empty())),
        ];
        texts
            .iter()
            .try_for_each(|(name, text)| row((name, text.as_deref().map_or(Value::Empty, Value::Text))))?;
        [
            ("xpos", Value::Flag(options.xpos)),
            ("skip_errors", Value::Flag(options.skip_errors)),
            ("no_tags", Value::Flag(options.no_tags)),
            ("only_language", Value::Flag(options.only_language)),
        ]
        .into_iter()
        .try_for_each(row)
    }
}

impl Index {
    pub fn info(&self) -> Result<Info> {
        let (snapshot, manifest) = (self.snapshot(), &self.snapshot().manifest);
        Ok(Info {
            totals: snapshot.totals(),
            vocabulary: snapshot.vocabulary(),
            tags: self.tagset()?.iter().len(),
            keep_case: manifest.settings.keep_case,
            lemmas: manifest.settings.lemmas,
            dedupe: manifest.settings.dedupe,
            shards: manifest.shards.len(),
            bytes: manifest.files().map(|file| file.bytes).sum(),
            format_version: manifest.version(),
            has_lemmas: snapshot.has_view(View::Lemmas),
            has_spacing: snapshot.has_spacing(),
            has_fields: manifest.shards.iter().any(|shard| shard.fields.is_some()),
            reading: manifest.reading.clone(),
        })
    }
}
