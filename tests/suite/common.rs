use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub const HARBOUR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/harbour");
pub const BINARY: &str = env!("CARGO_BIN_EXE_mwu-index");

/// An empty folder in which to run the command.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces outside single quotes, and `HARBOUR` stands for the fixture.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        for (index, part) in line.split('\'').enumerate() {
            let words = if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() };
            command.args(words.iter().map(|word| word.replace("HARBOUR", HARBOUR)));
        }
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The standard output and error of a command that succeeds.
    pub fn succeed(&self, line: &str) -> (String, String) {
        streams(self.run(line), line)
    }

    pub fn ok(&self, line: &str) -> String {
        self.succeed(line).0
    }

    /// The standard output of a shell script that succeeds, with the command on its path.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> String {
        let path = format!(
            "{}:{}",
            PathBuf::from(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).env("PATH", path).current_dir(self.0.path());
        streams(shell.output().unwrap(), script).0
    }

    /// Checks that a command fails with `status` and one line that holds all of `expected`.
    pub fn fails(&self, line: &str, status: i32, expected: &[&str]) {
        let output = self.run(&format!("{line} --quiet"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
        assert_eq!(message.lines().count(), 1, "{line}: {message}");
        let has = |part: &&str| message.contains(part) || with_slashes(&message).contains(part);
        assert!(expected.iter().all(has), "{line}: {message}");
    }

    /// The frequency of a query in the index `i`.
    pub fn count(&self, query: &str) -> u64 {
        column(&self.ok(&format!("count i '{query}'")), "freq")[0].parse().unwrap()
    }

    /// One of the totals of the index `i`.
    pub fn total(&self, name: &str) -> u64 {
        self.ok("info i").lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The files below a folder that hold anything, by their paths from the sandbox.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let paths = self.list(folder).into_iter().map(|name| format!("{folder}/{name}"));
        let files =
            paths.flat_map(|name| if self.path(&name).is_dir() { self.files(&name) } else { vec![name] });
        files.filter(|name| self.path(name).metadata().unwrap().len() > 0).collect()
    }
}

fn streams(output: Output, what: &str) -> (String, String) {
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{what}: {stderr}");
    (stdout, stderr)
}

/// One column of a TSV.
pub fn column<'a>(tsv: &'a str, name: &str) -> Vec<&'a str> {
    let index = tsv.lines().next().unwrap().split('\t').position(|column| column == name).unwrap();
    tsv.lines().skip(1).map(|line| line.split('\t').nth(index).unwrap()).collect()
}

/// A message with its paths as Unix writes them.
pub fn with_slashes(message: impl ToString) -> String {
    message.to_string().replace(std::path::MAIN_SEPARATOR, "/")
}
