use clap::Args;
use mwu_runtime::Result;

use super::Context;

#[derive(Args)]
pub struct AnnotateArgs {}

pub(super) fn run(_: &AnnotateArgs, _: &Context) -> Result<()> {
    todo!()
}
