//! Kills, full disks and interrupts leave the old index or the new one, whole.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::common::{Sandbox, column};

const OLD: &str = "old/JJ news/NN\nold/JJ news/NN travels/VBZ\n";
const NEW: &str = "good/JJ news/NN\nsome/DT good/JJ news/NN at/IN last/JJ\n";

/// One write in this many is failed. Wine starts programs too slowly for all.
const STRIDE: usize = if cfg!(windows) { 23 } else { 1 };

/// How often the index `i` has the old and the new text, after checking every byte of it.
fn state(sandbox: &Sandbox) -> Option<String> {
    sandbox.path("i/manifest.json").exists().then(|| {
        sandbox.ok("verify i");
        column(&sandbox.ok("count i 'old news' 'good news'"), "freq").join(" ")
    })
}

/// Fails each write of a build in turn, until the build needs no more writes than that.
fn fail_each_write(fault: &str, flag: &str, before: Option<&str>, after: &str) {
    let build = format!("build new.txt -o i {flag} --task-memory 1200 --threads 1");
    let mut outcomes = [0, 0];
    for write in (0..).step_by(STRIDE) {
        let sandbox = Sandbox::new();
        sandbox.write("old.txt", OLD).write("new.txt", NEW);
        if before.is_some() {
            sandbox.ok("build old.txt -o i");
        }
        let output = sandbox.command(&build).env("MWU_FAULT", format!("{fault}:{write}")).output().unwrap();
        if output.status.success() {
            break;
        }
        let found = state(&sandbox);
        let is_committed = found.as_deref() == Some(after);
        assert!(is_committed || found.as_deref() == before, "write {write}: {found:?}");
        outcomes[usize::from(is_committed)] += 1;
        if fault == "full" {
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(1) && message.contains("free some space"), "{message}");
            assert_eq!(sandbox.list("").len(), 2 + usize::from(found.is_some()), "write {write}");
        }
        sandbox.ok(if is_committed { "build new.txt -o i --force" } else { &build });
        assert_eq!(state(&sandbox).unwrap(), if is_committed { "0 2" } else { after }, "write {write}");
        assert_eq!(sandbox.list(""), ["i", "new.txt", "old.txt"], "write {write}");
        let manifest = sandbox.read("i/manifest.json");
        assert!(
            sandbox.files("i").iter().all(|file| file == "i/manifest.json" || manifest.contains(&file[2..]))
        );
    }
    assert!(outcomes[0] > 50 / STRIDE && outcomes[1] >= 1 / STRIDE, "{outcomes:?}");
}

#[test]
fn a_build_survives_every_fault() {
    ["kill", "full"].into_iter().for_each(|fault| fail_each_write(fault, "", None, "0 2"));
}

#[test]
fn a_forced_rebuild_survives_every_fault() {
    ["kill", "full"].into_iter().for_each(|fault| fail_each_write(fault, "--force", Some("2 0"), "0 2"));
}

#[test]
fn an_append_survives_every_fault() {
    ["kill", "full"].into_iter().for_each(|fault| fail_each_write(fault, "--append", Some("2 0"), "2 2"));
}

#[test]
fn an_append_that_merges_shards_survives_a_kill_at_every_write() {
    let sandbox = Sandbox::new();
    sandbox.write("new.txt", OLD.replace("old", "good")).write("a.txt", OLD).write("b.txt", OLD);
    sandbox.ok("build a.txt -o i");
    sandbox.ok("build b.txt -o i --append");
    let mut append = sandbox.command("build new.txt -o i --append --threads 1");
    let kills = (0..).step_by(STRIDE).take_while(|write| {
        let has_ended = append.env("MWU_FAULT", format!("kill:{write}")).output().unwrap().status.success();
        // Only a stride can pass over the writes that follow the commit.
        assert!(!has_ended || cfg!(windows));
        state(&sandbox).unwrap() == "4 0"
    });
    assert!(kills.count() > 50 / STRIDE);
    assert_eq!((state(&sandbox).unwrap(), sandbox.total("shards")), ("4 2".into(), 1));
}

#[test]
fn a_full_disk_leaves_no_scratch_and_the_old_list() {
    let sandbox = Sandbox::new();
    // Too long for such tasks to hold, so that its windows are staged.
    let text: String = (0..40).map(|line| format!("w{}/JJ news/NN travels/VBZ\n", line % 4)).collect();
    sandbox.write("old.txt", text).ok("build old.txt -o i");
    for method in ["ranked", "helas"] {
        sandbox.write("units.tsv", "old list");
        let line = format!("extract i -o units.tsv --task-memory 500 --method {method}");
        let extract = |write| sandbox.command(&line).env("MWU_FAULT", format!("full:{write}")).output();
        let failures = (0..)
            .step_by(STRIDE)
            .take_while(|&write| !extract(write).unwrap().status.success())
            .inspect(|_| {
                assert_eq!(sandbox.list(""), ["i", "old.txt", "units.tsv"]);
                assert_eq!(sandbox.read("units.tsv"), "old list");
            });
        assert!(failures.count() > 50 / STRIDE);
    }
}

/// Starts a command that reads standard input, and waits until it has made the folder `generation`.
fn start_waiting(sandbox: &Sandbox, line: &str, generation: &str) -> Child {
    let child = sandbox.command(line).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let has_started = || sandbox.list("").iter().any(|name| sandbox.path(name).join(generation).exists());
    while !has_started() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_nothing() {
    for (line, generation) in
        [("build - -o i", "generation-1"), ("extract - -o units.tsv", "index/generation-1")]
    {
        let sandbox = Sandbox::new();
        let mut child = start_waiting(&sandbox, line, generation);
        let _open = child.stdin.take();
        sandbox.shell(&format!("kill -INT {}", child.id()));
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(sandbox.list(""), [""; 0]);
    }
}

#[test]
fn a_second_writer_is_refused_and_readers_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("old.txt", OLD).ok("build old.txt -o i");
    let mut first = start_waiting(&sandbox, "build - -o i --force", "generation-2");
    sandbox.fails("build old.txt -o i --append", 1, &["another build"]);
    assert_eq!(state(&sandbox).unwrap(), "2 0");
    first.stdin.take().unwrap().write_all(NEW.as_bytes()).unwrap();
    assert!(first.wait().unwrap().success());
    assert_eq!(state(&sandbox).unwrap(), "0 2");
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_is_an_ordinary_failure() {
    let sandbox = Sandbox::new();
    let script = format!("ulimit -f 8; mwu-index build {} -o i 2>&1 || echo $?", crate::common::HARBOUR);
    let output = sandbox.shell(&script);
    assert!(output.contains("free some space") && output.ends_with("\n1\n"), "{output}");
    assert_eq!(sandbox.list(""), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_build_under_nohup_outlives_a_hangup() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        "mkfifo pipe; nohup mwu-index build pipe -o i 2>&1 & exec 3>pipe; kill -HUP $!; sleep 0.2
        echo good/JJ news/NN >&3; exec 3>&-; wait $!",
    );
    assert_eq!(state(&sandbox).unwrap(), "0 1");
}
