use clap::{Args, CommandFactory};
use clap_complete::Shell;
use mwu::{Destination, Result, Sources, Target};

use super::Context;
use crate::args::Cli;

#[derive(Args)]
#[command(after_help = "Examples:
  mwu-index completions bash > ~/.local/share/bash-completion/completions/mwu-index
  mwu-index completions zsh > ~/.zfunc/_mwu-index
  mwu-index completions fish > ~/.config/fish/completions/mwu-index.fish")]
pub struct CompletionsArgs {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(args: &CompletionsArgs, context: &Context) -> Result<()> {
    // The generator panics if a write fails, as it does in a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mwu-index", &mut script);
    // For bash, clap_complete 4.6 spells the hyphen of the name in two ways, and so completes no flag.
    let script = String::from_utf8_lossy(&script).replace("mwu__subcmd__index", "mwu__index");
    let mut output = Destination::open(&Target::default(), &Sources::new(&context.resources))?;
    output.put(script.as_bytes())?;
    output.finish()
}
