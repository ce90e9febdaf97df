//! Any bytes, for the adapter whose number is in `KIND`. Zip files are tried as they are and as their main member,
//! since hardly any change to a member passes its checksum.
#![no_main]

use std::io::{Cursor, Write};

use mwu_documents::Kind::{self, *};
use mwu_documents::{Error, Options, Result, Sink};

const KINDS: [Kind; 11] = [Html, Markdown, Pdf, Docx, Odt, Epub, Xml, Tmx, Xliff, Csv, Parquet];

struct Ignore;

impl Sink for Ignore {
    fn document(&mut self, _: &str, _: &[(&str, &str)]) -> Result<()> {
        Ok(())
    }

    fn text(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn fault(&mut self, _: Error) -> Result<()> {
        Ok(())
    }
}

fn zipped(member: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in [
        ("_rels/.rels", &b"<a/>"[..]),
        ("META-INF/container.xml", b"<a full-path='content.xml'/>"),
        ("word/document.xml", member),
        ("content.xml", member),
    ] {
        archive.start_file(name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let kind = KINDS[std::env::var("KIND").unwrap().parse::<usize>().unwrap()];
    let is_member = matches!(kind, Docx | Odt | Epub) && !bytes.starts_with(b"PK");
    let bytes = if is_member { zipped(bytes) } else { bytes.to_vec() };
    let options = Options { memory: 64 << 20, text_field: None, language: None, is_sample: false };
    let _ = mwu_documents::declared_encoding("html", &bytes);
    // The panics of other people's parsers are expected and contained. Those of the rest would be ours.
    if let Err(Error::Damaged { cause, .. }) = mwu_documents::read(kind, bytes.into(), &options, &mut Ignore) {
        assert!(matches!(kind, Pdf | Parquet) || !cause.starts_with("its reader gave up"), "{cause}");
    }
});
