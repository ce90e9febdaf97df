use std::path::PathBuf;

use clap::Args;
use mwu_runtime::Result;
use mwu_selector::Value;

use super::Context;
use crate::args::OutputArgs;

#[derive(Args)]
pub struct InfoArgs {
    /// The folder of the index
    index: PathBuf,
    /// List the tags with their frequencies instead
    #[arg(long)]
    tags: bool,
    /// List the documents with their sizes instead
    #[arg(long, conflicts_with = "tags")]
    documents: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &InfoArgs, context: &Context) -> Result<()> {
    let index = context.open(&args.index)?;
    let mut output = context.output(&args.output, [&args.index])?;
    if args.tags {
        output.header(&["tag", "freq"])?;
        let mut tags: Vec<_> =
            index.tagset()?.iter().map(|(_, tag)| tag).zip(index.snapshot().tag_counts()?).collect();
        tags.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        tags.into_iter().try_for_each(|(tag, count)| output.row([Value::Text(tag), Value::Count(count)]))?;
        return output.finish();
    }
    if args.documents {
        output.header(&["document", "tokens"])?;
        index
            .snapshot()
            .for_each_document(|name, tokens| output.row([Value::Text(name), Value::Count(tokens)]))?;
        return output.finish();
    }
    let info = index.info()?;
    let yes_or_no = |flag| Value::Text(if flag { "yes" } else { "no" });
    output.header(&["name", "value"])?;
    for (name, value) in [
        ("documents", Value::Count(info.totals.documents)),
        ("sentences", Value::Count(info.totals.sentences)),
        ("tokens", Value::Count(info.totals.tokens)),
        ("words", Value::Count(info.totals.words)),
        ("vocabulary", Value::Count(info.vocabulary)),
        ("tags", Value::Count(info.tags as u64)),
        ("keep_case", yes_or_no(info.keep_case)),
        ("lemmas", yes_or_no(info.lemmas)),
        ("dedupe", yes_or_no(info.dedupe)),
        ("shards", Value::Count(info.shards as u64)),
        ("bytes", Value::Count(info.bytes)),
        ("bytes_per_token", Value::Number((100 * info.bytes / info.totals.tokens.max(1)) as f64 / 100.0)),
        ("format_version", Value::Count(info.format_version.into())),
    ] {
        output.row([Value::Text(name), value])?;
    }
    output.finish()
}
