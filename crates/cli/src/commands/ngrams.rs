use std::path::PathBuf;

use clap::Args;
use mwu::{Condition, NgramOptions, Result, TableFile};

use super::{Context, PAGE};
use crate::args::{InputArgs, OutputArgs, WhereArgs};

#[derive(Args)]
#[command(after_help = "Examples:
  mwu-index ngrams corpus.mwu --min-length 4 --max-length 4 --min-documents 5     lexical bundles
  mwu-index ngrams corpus.mwu --max-length 1 --lemmas                             a list of lemmas
  mwu-index ngrams corpus.mwu --gaps                                              phrase frames
  mwu-index ngrams corpus.mwu --max-length 1 --where gender=F --reference-where gender=M")]
pub struct NgramsArgs {
    /// An index; or files, folders, or - for standard input
    #[arg(required = true, value_name = "INDEX|INPUT")]
    inputs: Vec<PathBuf>,
    /// Least number of tokens, a gap included; 1 lists words too [default: 2]
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
    /// Most tokens, up to 10 [default: 5]
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Least number of occurrences
    #[arg(long, value_name = "N", default_value_t = NgramOptions::default().min_freq)]
    min_freq: u64,
    /// Least number of documents
    #[arg(long, value_name = "N", default_value_t = NgramOptions::default().min_documents)]
    min_documents: u64,
    /// List phrase frames, such as "the _ of the", with their number of fillers
    #[arg(long)]
    gaps: bool,
    /// Count tags instead of words
    #[arg(long, conflicts_with = "lemmas")]
    tags: bool,
    /// Treat punctuation as words, not as boundaries
    #[arg(long)]
    keep_punctuation: bool,
    #[command(flatten)]
    subcorpus: WhereArgs,
    /// List what is commoner here than in this index, by its log-likelihood
    #[arg(long, value_name = "INDEX")]
    reference: Option<PathBuf>,
    /// As --reference, for the documents of this index that fit a condition; may be repeated
    #[arg(long, value_name = "COND")]
    reference_where: Vec<Condition>,
    /// Only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &NgramsArgs, context: &Context) -> Result<()> {
    let NgramsArgs { min_length, max_length, min_freq, min_documents, gaps, tags, keep_punctuation, .. } =
        *args;
    let (target, is_preview) = (args.output.target(), args.output.is_preview() && args.top.is_none());
    let options = NgramOptions {
        min_length,
        max_length,
        min_freq,
        min_documents,
        gaps,
        tags,
        keep_punctuation,
        reference: args.reference.clone(),
        reference_where: args.reference_where.clone(),
        top: args.top.or(is_preview.then_some(PAGE)),
    };
    options.validate()?;
    let sources = context.sources(&args.inputs, &args.input).with(&options.reference);
    let output = TableFile::open(&target, args.output.output_format, &sources)?;
    let purpose = options.purpose().with_conditions(&args.subcorpus.conditions);
    let index = context
        .select(context.open_or_build(&args.inputs, &args.input, &target, purpose)?, &args.subcorpus)?;
    context.write_list(index.ngrams(&options)?, output, &target, is_preview)
}
