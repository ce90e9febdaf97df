use clap::Args;
use mwu_runtime::Result;

use super::Context;

#[derive(Args)]
pub struct CollocatesArgs {}

pub(super) fn run(_: &CollocatesArgs, _: &Context) -> Result<()> {
    todo!()
}
