use clap::Args;
use mwu_runtime::Result;

use super::Context;

#[derive(Args)]
pub struct ReportArgs {}

pub(super) fn run(_: &ReportArgs, _: &Context) -> Result<()> {
    todo!()
}
