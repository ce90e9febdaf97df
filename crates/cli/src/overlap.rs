//! Keeps a command from replacing its inputs, or reading its own earlier output.

use std::path::{Path, PathBuf};

use mwu_runtime::{Error, Result};

/// Refuses an output that is one of the files being read.
pub fn protect<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>, output: Option<&Path>) -> Result<()> {
    match inputs.into_iter().find(|&path| output.is_some_and(|output| is_same_file(path, output))) {
        Some(path) => Err(replaces(path)),
        None => Ok(()),
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && a.canonicalize().ok() == b.canonicalize().ok()
}

/// Patterns for `--exclude` that leave `output` out of the folders among `inputs`. There are none if it lies
/// elsewhere, or does not exist yet.
pub fn patterns_for(output: &Path, inputs: &[PathBuf]) -> Vec<String> {
    let pattern = |folder: &PathBuf| {
        let path = folder.join(output.canonicalize().ok()?.strip_prefix(folder.canonicalize().ok()?).ok()?);
        let literal = |c: char| "*?[]{}\\".contains(c).then_some('\\').into_iter().chain([c]);
        Some(path.to_string_lossy().chars().flat_map(literal).collect())
    };
    inputs.iter().filter(|path| path.is_dir()).filter_map(pattern).collect()
}

/// The same for a list or a page. A file in the corpus that is named like neither is taken for a part of it.
pub fn spare_result(output: &Path, inputs: &[PathBuf]) -> Result<Vec<String>> {
    let (patterns, extension) = (patterns_for(output, inputs), output.extension().unwrap_or_default());
    let is_result = ["tsv", "csv", "tbx", "html"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    if patterns.is_empty() || is_result { Ok(patterns) } else { Err(replaces(output)) }
}

fn replaces(input: &Path) -> Error {
    Error::Usage(format!("{}: the output would replace this input; choose another with -o", input.display()))
}
