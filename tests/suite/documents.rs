//! Documents and tables, through the command line.

use std::io::Write;

use mwu_corpus::Input;
use mwu_index_core::{BuildOptions, Index};
use mwu_runtime::Resources;

use crate::cluster::on_cluster;
use crate::common::{Sandbox, column};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/documents");

/// A sandbox with the fixtures.
fn with_fixtures() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["", "saved/", "refused/"] {
        for entry in std::fs::read_dir(format!("{FIXTURES}/{folder}")).unwrap().map(Result::unwrap) {
            if let Ok(bytes) = std::fs::read(entry.path()) {
                sandbox.write(&format!("{folder}{}", entry.file_name().display()), bytes);
            }
        }
    }
    sandbox
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Footnotes come in different places, so the order is left out.
fn sentences(sandbox: &Sandbox, input: &str) -> Vec<String> {
    let tagged = sandbox.ok(&format!("tag {input}"));
    let mut sentences: Vec<_> =
        tagged.lines().filter_map(|line| line.strip_prefix("# text = ")).map(String::from).collect();
    sentences.sort();
    sentences
}

#[test]
fn every_format_gives_the_same_sentences() {
    let sandbox = with_fixtures();
    let expected = sentences(&sandbox, "ferry.txt");
    assert_eq!(expected.len(), 20);
    for name in sandbox.files("saved").into_iter().chain(["ferry.md".into()]) {
        let packed = format!("{name}.gz");
        sandbox.write(&packed, gzipped(&std::fs::read(sandbox.path(&name)).unwrap()));
        for name in [name, packed] {
            assert_eq!(sentences(&sandbox, &name), expected, "{name}");
        }
    }
}

#[test]
fn a_document_without_an_extension_is_told_by_its_content() {
    let sandbox = with_fixtures();
    for name in [
        "pandoc.html",
        "pandoc.xml",
        "pandoc.docx",
        "pandoc.epub",
        "libreoffice.pdf",
        "pandas.parquet",
        "toolkit.tmx",
    ] {
        sandbox.write("plain", std::fs::read(sandbox.path(&format!("saved/{name}"))).unwrap());
        let (_, summary) = sandbox.succeed("build plain -o i --force");
        assert!(summary.contains(&format!("as {}", name.split_once('.').unwrap().1)), "{summary}");
    }
}

#[test]
fn a_mixed_folder_is_read_without_what_holds_no_prose() {
    let sandbox = with_fixtures();
    let documents = sandbox.list("saved").len() as u64;
    sandbox
        .write("saved/logo.PNG", "")
        .write("saved/site.css", "p { color: red }")
        .write("saved/photo", b"\xff\xd8\xff\0");
    sandbox.write("saved/frames.html", "<frameset></frameset>");
    let (_, summary) = sandbox.succeed("build saved -o i");
    for note in ["Skipped 3 files", "no running text in 1 file: saved/frames.html", "English"] {
        assert!(summary.contains(note), "{summary}");
    }
    assert_eq!(sandbox.count("wind farm"), 3 * documents);
    sandbox.write("units.txt", "wind farm\n");
    assert_eq!(
        sandbox.ok("annotate saved --units units.txt").matches("wind_farm").count() as u64,
        3 * documents
    );
    for name in ["pandas.parquet", "libreoffice.pdf", "pandoc.html"] {
        sandbox.fails(&format!("build saved/{name} -o i --append"), 1, &["already holds"]);
    }
}

#[cfg(unix)]
#[test]
fn a_broken_link_stops_a_build_only_if_it_may_have_led_to_text() {
    let sandbox = Sandbox::new();
    sandbox.write("site/page.html", "<p>The wind farm.").write("site/film.mng", b"\x8aMNG\0");
    std::os::unix::fs::symlink("gone", sandbox.path("site/menu.js")).unwrap();
    sandbox.ok("build site -o i");
    assert_eq!(sandbox.count("wind farm"), 1);
    std::os::unix::fs::symlink("gone", sandbox.path("site/other.html")).unwrap();
    sandbox.fails("build site -o j", 1, &["other.html"]);
}

#[test]
fn a_document_that_cannot_be_read_is_named_or_counted() {
    let sandbox = with_fixtures();
    let docx = std::fs::read(sandbox.path("saved/pandoc.docx")).unwrap();
    sandbox.write("refused/cut.docx", &docx[..2000]).write("refused/old.rtf", "{\\rtf1 Text}");
    sandbox.write("refused/open.xml", "<a>\n<b></a>").write("refused/latin.html", b"<p>caf\xe9");
    let causes = [
        ("password.pdf", "password"),
        ("blank.pdf", "OCR"),
        ("cut.docx", "damaged"),
        ("old.rtf", "save it as"),
        ("open.xml", "open.xml:2"),
        ("latin.html", "--encoding"),
    ];
    for (name, cause) in causes {
        sandbox.fails(&format!("build ferry.md refused/{name} -o i"), 1, &[name, cause]);
        sandbox.fails(&format!("tag refused/{name}"), 1, &[name, cause]);
    }
    let (_, summary) = sandbox.succeed("build ferry.md refused -o i --skip-errors");
    assert!(summary.contains("6 files that could not be read: refused/blank.pdf, "), "{summary}");
    assert_eq!(sandbox.count("wind farm"), 3);
}

#[test]
fn a_declared_encoding_wins_unless_the_format_is_named_too() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c/a.html", b"<meta charset=latin1><p>caf\xe9")
        .write("c/b.xml", "<?xml version='1.0' encoding='UTF-8'?><a>café</a>");
    sandbox.write("c/c.html", b"<p>caf\xa8\xa6").ok("build c -o i --encoding gbk");
    assert_eq!(sandbox.count("café"), 3);
    sandbox.write("lies.html", b"<meta charset=utf-8><p>caf\xe9").fails(
        "build lies.html -o j",
        1,
        &["--format and --encoding"],
    );
    sandbox.ok("build lies.html -o i --force --format html --encoding latin1");
    assert_eq!(sandbox.count("café"), 1);
}

#[test]
fn language_picks_the_side_of_a_translation() {
    let sandbox = with_fixtures();
    sandbox.ok("build saved/toolkit.tmx saved/toolkit.xlf -o i --language French");
    assert_eq!([sandbox.count("parc éolien") > 20, sandbox.count("wind farm") > 0], [true, false]);
    sandbox.fails(
        "build saved/toolkit.tmx -o j --language de",
        1,
        &["toolkit.tmx", "en-GB, fr", "--language"],
    );
}

#[test]
fn tables_and_metadata_give_fields() {
    let sandbox = with_fixtures();
    let table = "\u{feff}Document;desk;year\r\npandas.parquet;;1961\r\np0;sport;\r\nferry;;1962\r\ngone.pdf;;1963\r\n;;\r\n";
    let (_, summary) =
        sandbox.write("m.csv", table).succeed("build saved/pandas.parquet ferry.md -o i --metadata m.csv");
    assert!(summary.contains("no document for 1 row of the metadata: gone.pdf"), "{summary}");
    let info = sandbox.ok("info i");
    let fields: Vec<_> = info.lines().filter(|line| line.starts_with("field:")).collect();
    let expected = [
        "field:author\tIda Marsh (1)",
        "field:day\t2021-03-01 (8); 2021-03-02 (7)",
        "field:desk\tnews (14); sport (1)",
        "field:title\tThe winter ferry (1)",
        "field:year\t1961 (15); 1962 (1)",
    ];
    assert_eq!(fields, expected);
    sandbox
        .write("gone.pdf", std::fs::read(sandbox.path("saved/libreoffice.pdf")).unwrap())
        .ok("build gone.pdf -o i --append");
    assert!(column(&sandbox.ok("info i --fields"), "value").contains(&"1963"));
    for (table, cause) in [("file,year\na,1\n", "among file, year"), ("document,year\na,1\na,2\n", "m.csv:3")]
    {
        sandbox.write("m.csv", table).fails("build ferry.md -o j --metadata m.csv", 1, &["m.csv", cause]);
    }
    let prose = "the old boat has broken down";
    sandbox.write("two.csv", format!("title,body\n{prose},{prose}\n"));
    sandbox.fails("build two.csv -o j", 1, &["two.csv", "--text-field", "title, body"]);
}

#[test]
fn a_streamed_document_gives_what_its_parts_give() {
    let (sandbox, sentence) = (Sandbox::new(), "The crews of the <b>wind</b> farm took boat number");
    let paragraphs: String = (0..30_000).map(|number| format!("<p>{sentence} {number}.</p>\r\n")).collect();
    sandbox.write("a.html", &paragraphs).write("a.xml", format!("<r>{paragraphs}</r>"));
    sandbox.write("a.csv", format!("text\n{}", paragraphs.replace("</b>", "")));
    sandbox.ok("build a.html a.xml a.csv -o i --memory 64M --no-tags");
    assert_eq!([sandbox.count("wind farm"), sandbox.total("documents")], [90_000, 30_002]);
    sandbox.write("a.html", [paragraphs.as_bytes(), b"\xff"].concat()).fails(
        "build a.html -o j",
        1,
        &["a.html:30001"],
    );
}

#[test]
fn the_memory_that_a_refusal_names_is_enough() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "The wind farm is new.\n\n".repeat(100_000));
    let refusal =
        String::from_utf8(sandbox.run("build a.md -o i --memory 64M --skip-errors").stderr).unwrap();
    sandbox.ok(&format!("build a.md -o i --no-tags {}", &refusal[refusal.find("--memory").unwrap()..]));
    assert_eq!(sandbox.count("wind farm"), 100_000);
}

#[test]
fn a_cluster_splits_parquet_by_row_group() {
    let sandbox = with_fixtures();
    let mut options = BuildOptions::default();
    options.read.metadata = Some(sandbox.write("m.csv", "document,year\np9,1961\nnone,1962\n").path("m.csv"));
    for corpus in ["saved/pandas.parquet", "saved"] {
        let [here, there] = [Resources::default(), on_cluster()].map(|resources| {
            let inputs = vec![Input::Path(sandbox.path(corpus))];
            let (index, report) = Index::temporary(inputs, &sandbox.path(""), &options, &resources).unwrap();
            assert_eq!(report.survey.metadata.unmatched().names, ["none"]);
            let found =
                (index.snapshot().totals(), index.snapshot().field_values().unwrap(), report.survey.formats);
            (found, index.info().unwrap().shards)
        });
        assert_eq!(here.0, there.0);
        assert!(there.1 > 1 || cfg!(windows));
    }
}

#[test]
fn concordances_and_pages_show_fields_across_shards() {
    let sandbox = with_fixtures();
    sandbox.write("long.txt", "The wind farm is new, and so is the boat.\n\n".repeat(100_000));
    sandbox.write("m.csv", "document,author,year\nlong,<b>Ann,1961\n");
    sandbox.ok("build ferry.md long.txt ferry.txt -o i --metadata m.csv --memory 64M --no-tags");
    assert!(sandbox.total("shards") > 1);
    for order in ["", "--sort right"] {
        let table = sandbox.ok(&format!("concordance i 'wind farm' --fields year,author --width 1 {order}"));
        assert!(table.starts_with("document\tleft\tnode\tright\tyear\tauthor\n"));
        let rows =
            |start, end| table.lines().filter(|row| row.starts_with(start) && row.ends_with(end)).count();
        let found = [
            rows("ferry.md", "\t\tIda Marsh"),
            rows("long.txt", "\t1961\t<b>Ann"),
            rows("ferry.txt", "\t\t"),
        ];
        assert_eq!(found, [3, 100_000, 3]);
    }
    sandbox.fails("concordance i wind --fields genre", 1, &["genre", "author, title, year"]);
    sandbox.fails(
        "report ferry.txt -o r.html --fields year",
        1,
        &["there are document, folder", "--metadata"],
    );
    assert!(sandbox.ok("report ferry.md -o - --min-freq 2 --fields author").contains("\"Ida Marsh\"]"));
}
