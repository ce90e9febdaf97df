use mwu_documents::{Binary, Kind, binary_kind, markup_kind};

use crate::{OPTIONS, read_with};

/// An adapter must come back, whatever it is given, and must notice most of the damage to a format that has checks.
#[test]
fn damaged_files_give_an_error_or_a_result() {
    let saved =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/documents/saved")).unwrap();
    for path in saved.map(|entry| entry.unwrap().path()) {
        let (sound, extension) = (std::fs::read(&path).unwrap(), path.extension().unwrap().to_str().unwrap());
        let kind = match binary_kind(extension, &sound) {
            Some(Binary::Document(kind)) => kind,
            _ => markup_kind(extension, "").unwrap_or(Kind::Csv),
        };
        let (mut random, mut refused) = (fastrand::Rng::with_seed(sound.len() as u64), 0);
        for _ in 0..100 {
            let (mut bytes, at) = (sound.clone(), random.usize(..sound.len()));
            let end = sound.len().min(at + random.usize(1..64));
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << random.u8(..8),
                2 => random.fill(&mut bytes[at..end]),
                _ => drop(bytes.drain(at..end)),
            }
            refused += usize::from(read_with(kind, bytes, &OPTIONS).is_err());
        }
        assert!(refused > if kind.is_binary() { 30 } else { 0 }, "{path:?}: {refused}");
    }
}
