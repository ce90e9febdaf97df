//! With any one bit of an index flipped, each command gives the right answer or names the file.

use std::fs;

use crate::common::Sandbox;

/// Flips `flips` bits in each file of the index `i`, one at a time. `pair` is two words that occur together.
fn flip_bits(sandbox: &Sandbox, pair: &str, flips: usize) {
    let (first, _) = pair.split_once(' ').unwrap();
    let commands = [
        format!("count i '{pair}' {first} '{first} _ _' '/JJ /NN' '/NN _ /NN' 'either _ or' 'the _ of'"),
        "concordance i _ --keep-punctuation --width 1".into(),
        format!("concordance i '{pair}' --sort left --top 3"),
        "collocates i /NN".into(),
        format!("explain i '{pair}'"),
        "info i --documents".into(),
        "info i --tags".into(),
        "extract i".into(),
        "extract i --method helas --min-freq 2".into(),
        "extract i --method affinity --min-freq 2".into(),
        "extract HARBOUR --reference i".into(),
        "count i '*e _{0,2} /N*' --by document".into(),
        "ngrams i --tags --where folder!=".into(),
        "sweep i".into(),
        "report i -o -".into(),
    ];
    let expected = commands.each_ref().map(|command| sandbox.ok(command));
    let (mut random, mut answered, mut refused) = (fastrand::Rng::with_seed(14), 0, 0);
    for file in sandbox.files("i") {
        let bytes = fs::read(sandbox.path(&file)).unwrap();
        for _ in 0..flips {
            let (mut damaged, at) = (bytes.clone(), random.usize(..bytes.len()));
            damaged[at] ^= 1 << random.u8(..8);
            sandbox.write(&file, damaged).fails("verify i", 1, &[&file["i/".len()..]]);
            for (command, expected) in commands.iter().zip(&expected) {
                let output = sandbox.run(command);
                let context = format!("{command}, byte {at} of {file}");
                if output.status.success() {
                    assert!(output.stdout == expected.as_bytes(), "{context}: a wrong answer");
                    answered += 1;
                } else {
                    let message = String::from_utf8_lossy(&output.stderr).replace('\\', "/");
                    assert!(
                        output.status.code() == Some(1) && message.contains(&file),
                        "{context}: {message}"
                    );
                    refused += 1;
                }
            }
        }
        sandbox.write(&file, bytes);
    }
    assert!(answered > 0 && refused > 0, "{answered} answers and {refused} errors");
}

#[test]
fn in_a_new_index() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    flip_bits(&sandbox, "wind farm", if cfg!(windows) { 1 } else { 5 });
}

#[cfg(unix)]
#[test]
fn in_an_index_of_version_1() {
    let sandbox = Sandbox::new();
    sandbox.shell(concat!("cp -r '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/version-1' i"));
    flip_bits(&sandbox, "green tea", 2);
}
