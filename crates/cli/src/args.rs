//! The commands, and the flags that several share. Each command's own flags are beside it.

use std::path::PathBuf;

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use mwu::{
    BuildOptions, Columns, Condition, Encoding, Existing, Format, Language, ReadOptions, Resources,
    TableFormat, Target,
};
use strum::VariantNames;

use crate::commands::{
    AnnotateArgs, BuildArgs, CollocatesArgs, CompletionsArgs, ConcordanceArgs, CountArgs, EvaluateArgs,
    ExplainArgs, ExtractArgs, InfoArgs, NgramsArgs, ReportArgs, SweepArgs, TagArgs, TrainArgs,
};

/// Finds the multiword units of a corpus: compounds, terms, phrasal verbs, idioms, names and gapped frames.
#[derive(Parser)]
#[command(
    name = "mwu-index",
    bin_name = "mwu-index",
    version,
    max_term_width = 110,
    after_help = "Examples:
  mwu-index extract corpus/                    from text to a list, in one step
  mwu-index build corpus/ -o corpus.mwu        keep an index for later questions
  mwu-index count corpus.mwu 'either _ or'"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub resources: ResourceArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Index a corpus
    #[command(after_help = "Examples:
  mwu-index build corpus/ -o corpus.mwu
  mwu-index build more.txt -o corpus.mwu --append
  tagger < text | mwu-index build - --format tagged -o corpus.mwu --memory 1G")]
    Build(BuildArgs),
    /// List the multiword units of an index or a corpus, best first
    #[command(after_help = "Examples:
  mwu-index extract corpus/ --top 50
  mwu-index extract corpus.mwu --kind verbal --sort log_dice
  mwu-index extract manuals.mwu --reference general.mwu --pattern '(ADJ|NOUN)+ NOUN'
  mwu-index extract corpus.mwu --method helas --alpha 0.8 --gaps -o units.csv")]
    Extract(Box<ExtractArgs>),
    /// List all ngrams by frequency, phrase frames, or keywords against a reference
    Ngrams(Box<NgramsArgs>),
    /// Compare the lists that helas gives at several values of α, from one count
    #[command(after_help = "Examples:
  mwu-index sweep corpus.mwu
  mwu-index sweep corpus/ --alphas 0,0.5,1 --gaps -o sweep.csv")]
    Sweep(SweepArgs),
    /// Count the matches of queries, in all documents or by a field
    Count(CountArgs),
    /// Show each occurrence of a query in its context
    Concordance(ConcordanceArgs),
    /// List the words around a query, or the fillers of its gaps
    Collocates(CollocatesArgs),
    /// Say why helas does or does not choose a sequence
    Explain(ExplainArgs),
    /// Write a page for reviewing units: one HTML file that works offline
    Report(Box<ReportArgs>),
    /// Mark the units of a list in running text
    Annotate(AnnotateArgs),
    /// Write text as CoNLL-U, with a part of speech and a lemma for each word
    Tag(TagArgs),
    /// Score a list of units against a gold list
    Evaluate(EvaluateArgs),
    /// Make a model of a language's tags and lemmas from treebanks
    Train(TrainArgs),
    /// Show the sizes of an index, and how its text was read
    #[command(after_help = "Examples:
  mwu-index info corpus.mwu
  mwu-index info corpus.mwu --tags")]
    Info(InfoArgs),
    /// Check every byte of an index
    #[command(after_help = "Example:
  mwu-index verify corpus.mwu")]
    Verify {
        /// The folder of the index
        index: PathBuf,
    },
    /// Print the script that completes commands and flags in a shell
    Completions(CompletionsArgs),
}

#[derive(Args)]
#[command(next_help_heading = "Resources (they never change a result)", next_display_order = 100)]
pub struct ResourceArgs {
    /// Hard bound on memory, such as 256M or 4G; at least 64M [default: a quarter of what the process may use]
    #[arg(long, global = true, value_name = "SIZE", value_parser = mwu::parse_size)]
    memory: Option<u64>,
    /// Most threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Folder for scratch files [default: beside the index]
    #[arg(long, global = true, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Print no progress and no summary
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// Bytes for each task, with which tests force tiny shards and partitions
    #[arg(long, global = true, hide = true, value_parser = clap::value_parser!(u32).range(500..))]
    task_memory: Option<u32>,
}

impl From<ResourceArgs> for Resources {
    fn from(args: ResourceArgs) -> Self {
        let default = Self::default();
        Self {
            memory: args.memory.unwrap_or(default.memory),
            threads: args.threads.map_or(default.threads, usize::from),
            temp_dir: args.temp_dir,
            task_memory: args.task_memory.map(|bytes| bytes as usize),
            ..default
        }
    }
}

/// What the help of each command that takes queries says of them.
pub const QUERIES: &str = r#"Queries:
  tea  tea/NN  /ADJ  _         a word, with a tag, any word of a tag or class, any word
  giv*  wom?n  give|hand       wildcards and alternatives
  {give}  {give}/VERB          any form of a lemma
  _{0,3}  /ADJ{1,2}            from so many to so many
  [lemma="give"] []{0,3} [word="up" & tag="ADP|ADV"]      the same in CQL"#;

#[derive(Args, Default)]
pub struct WhereArgs {
    /// Only documents whose field fits, such as genre=news|blog, folder!=drafts or year>=1900; may be repeated
    #[arg(long = "where", value_name = "COND")]
    pub conditions: Vec<Condition>,
}

/// A format, or none for `auto`.
#[derive(Clone, Copy, Default, PartialEq)]
struct FormatChoice(Option<Format>);

fn parse_format(name: &str) -> Result<FormatChoice, String> {
    if name.eq_ignore_ascii_case("auto") {
        Ok(FormatChoice(None))
    } else {
        name.parse().map(Some).map(FormatChoice)
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// auto, text, tokens, tagged, conllu, vertical, pku, jsonl, html, markdown, pdf, docx, odt, epub, xml, tmx,
    /// xliff, csv or parquet
    #[arg(long, value_name = "FORMAT", default_value = "auto", value_parser = parse_format)]
    format: FormatChoice,
    /// Such as gbk or windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Such as fr or French; it also has input in tokens tagged [default: told from the text]
    #[arg(long, value_name = "LANGUAGE")]
    language: Option<Language>,
    /// Leave out paragraphs in other languages, and say how many
    #[arg(long)]
    only_language: bool,
    /// Tag with this model, which `train` made [default: the built-in one of the language]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Add no tags and no lemmas
    #[arg(long)]
    no_tags: bool,
    /// More words for segmenting raw Chinese: a word a line, with an optional frequency and tag
    #[arg(long, value_name = "FILE", alias = "user-dict")]
    dictionary: Option<PathBuf>,
    /// Keep upper and lower case apart
    #[arg(long)]
    keep_case: bool,
    /// Count lemmas, so that "gave up" and "gives up" are one unit
    #[arg(long)]
    pub lemmas: bool,
    /// Take CoNLL-U's XPOS tags instead of UPOS
    #[arg(long)]
    xpos: bool,
    /// Columns of vertical input, such as word,lemma,tag or _,word,_,tag or word=1,tag=5
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true)]
    columns: Option<Columns>,
    /// Column of a table, or field of a JSON record, that holds the text [default: text, or the only one of prose]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// A CSV or TSV of fields, with the names of documents or files in its column `document`
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    /// Encoding of that table [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", requires = "metadata")]
    metadata_encoding: Option<Encoding>,
    /// Leave out files and folders whose name or path matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Pass over malformed lines, overlong tokens and unreadable documents, and say how many
    #[arg(long)]
    skip_errors: bool,
    /// Count repeated sentences once
    #[arg(long)]
    dedupe: bool,
}

impl InputArgs {
    /// Whether it has no flag but the one that an index takes too.
    pub fn suits_an_index(&self) -> bool {
        *self == Self { lemmas: self.lemmas, ..Self::default() }
    }

    pub fn options(&self, existing: Existing) -> BuildOptions {
        let read = ReadOptions {
            format: self.format.0,
            encoding: self.encoding.unwrap_or_default(),
            language: self.language,
            only_language: self.only_language,
            model: self.model.clone(),
            no_tags: self.no_tags,
            dictionary: self.dictionary.clone(),
            lemmas: self.lemmas,
            xpos: self.xpos,
            columns: self.columns,
            text_field: self.text_field.clone(),
            metadata: self.metadata.clone(),
            metadata_encoding: self.metadata_encoding.unwrap_or_default(),
            exclude: self.exclude.clone(),
            skip_errors: self.skip_errors,
        };
        BuildOptions { read, keep_case: self.keep_case, dedupe: self.dedupe, existing }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write to this file, which appears whole or not at all; its extension picks the format
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// csv is for spreadsheets, and tbx (version 2) or tbx3 for translation tools [default: table on a terminal, else tsv]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = one_of::<TableFormat>())]
    pub output_format: Option<TableFormat>,
    /// Let -o replace a list that holds decisions, or a read-only file; never an input
    #[arg(long)]
    pub force: bool,
}

impl OutputArgs {
    pub fn target(&self) -> Target {
        Target { output: self.output.clone(), force: self.force }
    }

    /// Whether a person is watching who did not ask for a format, and so sees only the first rows.
    pub fn is_preview(&self) -> bool {
        self.output_format.is_none() && self.target().is_terminal()
    }
}

/// Reads a choice of the library by its name, and lists the names in help and in completions.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}
