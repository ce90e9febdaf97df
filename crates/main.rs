use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(mwu_cli::run(std::env::args_os()))
}
