use clap::Args;
use mwu_runtime::Result;

use super::Context;

#[derive(Args)]
pub struct ExplainArgs {}

pub(super) fn run(_: &ExplainArgs, _: &Context) -> Result<()> {
    todo!()
}
