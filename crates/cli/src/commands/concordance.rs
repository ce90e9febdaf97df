use clap::Args;
use mwu_runtime::Result;

use super::Context;

#[derive(Args)]
pub struct ConcordanceArgs {}

pub(super) fn run(_: &ConcordanceArgs, _: &Context) -> Result<()> {
    todo!()
}
