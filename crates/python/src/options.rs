//! Keyword arguments as the library's options. A new option is a line here, and one in python/mwu_index/options.py.

use std::num::NonZeroU16;

use mwu::{
    AnnotateOptions, BuildOptions, CollocateOptions, ConcordanceOptions, EvaluateOptions, Existing,
    Explained, ExtractOptions, MatchOptions, MethodChoices, MethodName, NgramOptions, ReadOptions,
    ReportOptions, Resources, SweepOptions,
};
use pyo3::prelude::*;

use crate::errors::{UsageError, raise, spelled};
use crate::keywords::{Keywords, choice, real, whole};

fn refuse_if(is_wrong: bool, problem: &'static str) -> PyResult<()> {
    if is_wrong { Err(UsageError::new_err(problem)) } else { Ok(()) }
}

pub fn resources(given: &Keywords) -> PyResult<Resources> {
    let default = Resources::default();
    let size = |text: &str| mwu::parse_size(text).map_err(|error| spelled(&error.message()));
    let threads = |text: &str| text.parse::<NonZeroU16>().map_err(|_| "give a number from 1 to 65535");
    Ok(Resources {
        memory: given.one("memory", size)?.unwrap_or(default.memory),
        threads: given.one("threads", threads)?.map_or(default.threads, |threads| threads.get().into()),
        temp_dir: given.absolute_path("temp_dir")?,
        ..default
    })
}

pub fn read(given: &Keywords) -> PyResult<ReadOptions> {
    let format = |name: &str| (!name.eq_ignore_ascii_case("auto")).then(|| name.parse()).transpose();
    Ok(ReadOptions {
        format: given.one("format", format)?.flatten(),
        encoding: given.one("encoding", str::parse)?.unwrap_or_default(),
        language: given.one("language", str::parse)?,
        only_language: given.switch("only_language")?,
        model: given.path("model")?,
        no_tags: given.switch("no_tags")?,
        dictionary: given.path("dictionary")?,
        lemmas: given.switch("lemmas")?,
        xpos: given.switch("xpos")?,
        columns: given.one("columns", str::parse)?,
        text_field: given.one("text_field", str::parse)?,
        metadata: given.path("metadata")?,
        metadata_encoding: given.one("metadata_encoding", str::parse)?.unwrap_or_default(),
        exclude: given.texts("exclude")?,
        skip_errors: given.switch("skip_errors")?,
    })
}

pub fn build(given: &Keywords) -> PyResult<BuildOptions> {
    Ok(BuildOptions {
        read: read(given)?,
        keep_case: given.switch("keep_case")?,
        dedupe: given.switch("dedupe")?,
        existing: match (given.switch("force")?, given.switch("append")?) {
            (true, true) => return Err(UsageError::new_err("give force=True or append=True, not both")),
            (true, false) => Existing::Replace,
            (false, true) => Existing::Append,
            (false, false) => Existing::Refuse,
        },
    })
}

pub fn extract(given: &Keywords) -> PyResult<ExtractOptions> {
    let method = MethodChoices {
        method: given.one("method", choice)?.unwrap_or_default(),
        window: given.one("window", whole)?,
        min_freq: given.one("min_freq", whole)?,
        gaps: given.switch("gaps")?,
        by_form: given.switch("by_form")?,
        terms: given.switch("terms")?,
        reference: given.absolute_path("reference")?,
        reference_where: given.conditions("reference_where")?,
        min_documents: given.one("min_documents", whole)?,
        alpha: given.one("alpha", real)?,
        min_log_likelihood: given.one("min_log_likelihood", real)?,
        min_t_score: given.one("min_t_score", real)?,
        stopwords: given.path("stopwords")?,
    };
    Ok(ExtractOptions {
        method: method.resolve().map_err(raise)?,
        keep_punctuation: given.switch("keep_punctuation")?,
        lexicon: given.path("lexicon")?,
        list_encoding: given.one("list_encoding", str::parse)?,
        tagset: given.one("tagset", str::parse)?,
        pattern: given.one("pattern", str::parse)?,
        kinds: given.many("kind", choice)?.unwrap_or_default(),
        only: given.one("only", choice)?,
        min_length: given.one("min_length", whole)?,
        max_length: given.one("max_length", whole)?,
        sort: given.one("sort", str::parse)?,
        top: given.one("top", whole)?,
    })
}

pub fn ngrams(given: &Keywords) -> PyResult<NgramOptions> {
    let default = NgramOptions::default();
    Ok(NgramOptions {
        min_length: given.one("min_length", whole)?,
        max_length: given.one("max_length", whole)?,
        min_freq: given.one("min_freq", whole)?.unwrap_or(default.min_freq),
        min_documents: given.one("min_documents", whole)?.unwrap_or(default.min_documents),
        gaps: given.switch("gaps")?,
        tags: given.switch("tags")?,
        keep_punctuation: given.switch("keep_punctuation")?,
        reference: given.absolute_path("reference")?,
        reference_where: given.conditions("reference_where")?,
        top: given.one("top", whole)?,
    })
}

pub fn report(given: &Keywords, default_title: String) -> PyResult<ReportOptions> {
    Ok(ReportOptions {
        extract: extract(given)?,
        examples: given.one("examples", whole)?.unwrap_or(ReportOptions::default().examples),
        fields: given.texts("fields")?,
        by: given.texts("by")?,
        sweep: given.switch("sweep")?,
        title: given.one("title", str::parse)?.unwrap_or(default_title),
        // A page is the same whichever client wrote it.
        spelling: mwu_cli::as_flag,
    })
}

pub fn sweep(given: &Keywords) -> PyResult<SweepOptions> {
    let default = SweepOptions::default();
    Ok(SweepOptions {
        alphas: given.many("alphas", real)?.unwrap_or(default.alphas),
        window: given.one("window", whole)?.unwrap_or(default.window),
        min_freq: given.one("min_freq", whole)?.unwrap_or(default.min_freq),
        gaps: given.switch("gaps")?,
        keep_punctuation: given.switch("keep_punctuation")?,
    })
}

pub fn concordance(given: &Keywords) -> PyResult<ConcordanceOptions> {
    let default = ConcordanceOptions::default();
    let (sample, seed) = (given.one("sample", whole)?, given.one("seed", whole)?);
    refuse_if(seed.is_some() && sample.is_none(), "`seed` needs `sample`")?;
    Ok(ConcordanceOptions {
        width: given.one("width", whole)?.unwrap_or(default.width),
        sort: given.one("sort", choice)?,
        sample,
        seed: seed.unwrap_or(default.seed),
        fields: given.texts("fields")?,
        top: given.one("top", whole)?,
    })
}

pub fn collocates(given: &Keywords) -> PyResult<CollocateOptions> {
    Ok(CollocateOptions {
        window: given.one("window", whole)?,
        left: given.one("left", whole)?,
        right: given.one("right", whole)?,
        fillers: !given.switch("no_fillers")?,
        word_class: Some(given.texts("word_class")?.join(",")).filter(|names| !names.is_empty()),
        min_freq: given.one("min_freq", whole)?,
        sort: given.one("sort", str::parse)?.unwrap_or(CollocateOptions::default().sort),
        top: given.one("top", whole)?,
    })
}

pub fn explain(given: &Keywords) -> PyResult<Explained> {
    let (by_form, terms) = (given.switch("by_form")?, given.switch("terms")?);
    let usual = if by_form || terms { MethodName::Ranked } else { MethodName::Helas };
    let choices = MethodChoices {
        method: given.one("method", choice)?.unwrap_or(usual),
        alpha: given.one("alpha", real)?,
        window: given.one("window", whole)?,
        min_freq: given.one("min_freq", whole)?,
        by_form,
        terms,
        ..MethodChoices::default()
    };
    choices.explained(given.one("top", whole)?).map_err(raise)
}

pub fn evaluate(given: &Keywords, has_index: bool) -> PyResult<EvaluateOptions> {
    let default = EvaluateOptions::default();
    let (min_freq, keep_punctuation) = (given.one("min_freq", whole)?, given.switch("keep_punctuation")?);
    let needs_index = min_freq.is_some() || keep_punctuation;
    refuse_if(needs_index && !has_index, "`min_freq` and `keep_punctuation` need `index`")?;
    Ok(EvaluateOptions {
        at: given.many("at", whole)?.unwrap_or(default.at),
        exclude: given.path("exclude")?,
        min_freq: min_freq.unwrap_or(default.min_freq),
        keep_punctuation,
        keep_case: given.switch("keep_case")?,
        encoding: given.one("encoding", str::parse)?.unwrap_or_default(),
        gold_encoding: given.one("gold_encoding", str::parse)?,
    })
}

pub fn matching(given: &Keywords) -> PyResult<MatchOptions> {
    Ok(MatchOptions {
        keep_case: given.switch("keep_case")?,
        keep_punctuation: given.switch("keep_punctuation")?,
        top: given.one("top", whole)?,
    })
}

pub fn annotate(given: &Keywords) -> PyResult<AnnotateOptions> {
    Ok(AnnotateOptions {
        read: read(given)?,
        matching: matching(given)?,
        variants: given.switch("variants")?,
        tagset: given.one("tagset", str::parse)?,
        units_encoding: given.one("units_encoding", str::parse)?.unwrap_or_default(),
        markup: given.one("output_format", choice)?,
        joiner: given.one("joiner", str::parse)?.unwrap_or(AnnotateOptions::default().joiner),
        words: given.switch("words")?,
        escape: given.switch("escape")?,
    })
}
