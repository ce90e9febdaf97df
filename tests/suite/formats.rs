//! One corpus, in every format and saved in every ordinary way.

use std::io::Read;

use crate::common::{Sandbox, column};

pub const CODECS: [&str; 4] = ["gz", "zst", "xz", "bz2"];

const SENTENCES: [&str; 6] = [
    "The/D café/N noir/A is/V hot/A ./P",
    "We/R drink/V café/N noir/A ,/P not/R green/A tea/N ./P",
    "Green/A tea/N grows/V in/I Sri/N Lanka/N ./P",
    "They/R left/V Sri/N Lanka/N with/I green/A tea/N ./P",
    "Of/I course/N they/R did/V ./P",
    "It/R rained/V ,/P of/I course/N ./P",
];

pub fn compress(codec: &str, bytes: &[u8]) -> Vec<u8> {
    let mut encoder: Box<dyn Read> = match codec {
        "gz" => Box::new(flate2::read::GzEncoder::new(bytes, Default::default())),
        "zst" => Box::new(zstd::stream::read::Encoder::new(bytes, 1).unwrap()),
        "xz" => Box::new(liblzma::read::XzEncoder::new(bytes, 1)),
        _ => Box::new(bzip2::read::BzEncoder::new(bytes, Default::default())),
    };
    let mut compressed = Vec::new();
    encoder.read_to_end(&mut compressed).unwrap();
    compressed
}

/// The corpus in each format, with the name of the format.
pub fn writings() -> Vec<(&'static str, String)> {
    let write = |before: &str, token: &dyn Fn(usize, &str, &str) -> String, after: &str| {
        let sentence = |sentence: &str| {
            let tokens = sentence.split(' ').map(|item| item.split_once('/').unwrap()).zip(1..);
            format!(
                "{before}{}{after}",
                tokens.map(|((word, tag), id)| token(id, word, tag)).collect::<String>()
            )
        };
        SENTENCES.map(sentence).concat()
    };
    let prose =
        |id, word: &str, tag: &str| if id == 1 || tag == "P" { word.to_owned() } else { format!(" {word}") };
    vec![
        (
            "text",
            write("", &prose, " ")
                .replace("Sri Lanka with", "Sri\nLanka with")
                .replace("hot. We drink café ", "hot. We drink café\n"),
        ),
        ("jsonl", write("{\"text\": \"", &prose, "\"}\n")),
        ("tokens", write("", &|_, word, _| format!("{word} "), "\n")),
        ("tagged", write("", &|_, word, tag| format!("{word}/{tag} "), "\n")),
        ("tagged", write("\t", &|_, word, tag| format!("{word}_{tag}\t"), "\n\n")),
        ("pku", write("19980101-01-001-001/m  ", &|_, word, tag| format!("{word}/{tag}  "), "\n")),
        (
            "conllu",
            write("# text\n", &|id, word, tag| format!("{id}\t{word}\t_\t{tag}\t_\t_\t0\t_\t_\t_\n"), "\n"),
        ),
        ("vertical", write("<s>\n", &|_, word, tag| format!("{word}\t{tag}\t{word}\n"), "</s>\n")),
        ("vertical", write("", &|_, word, tag| format!("{word}\t{word}\t{tag}\n"), "\n")),
        ("vertical", write("", &|_, word, tag| format!("{word} {tag} O\n"), "\n")),
    ]
}

fn savings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let variants = [
        text,
        &marked,
        &text.replace('é', "e\u{301}"),
        &text.replace('\n', "  \n"),
        text.trim_end(),
        &format!("\n\n{text}\n\n"),
    ];
    let mut all: Vec<Vec<u8>> = variants.map(|text| text.as_bytes().to_vec()).into();
    all.extend(
        [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect()),
    );
    all.extend(CODECS.map(|codec| compress(codec, marked.as_bytes())));
    all
}

#[test]
fn every_format_and_saving_gives_the_same_units() {
    let sandbox = Sandbox::new();
    for (format, text) in writings() {
        for (number, bytes) in savings(&text).into_iter().enumerate() {
            let (list, summary) =
                sandbox.write("corpus", bytes).succeed("extract corpus --method helas --alpha 1");
            assert!(summary.contains(&format!("as {format}")), "{format} {number}: {summary}");
            assert_eq!(
                column(&list, "unit"),
                ["green tea", "café noir", "of course", "sri lanka"],
                "{format} {number}"
            );
            assert_eq!(
                column(&list, "score"),
                ["0.0909090909", "0.0606060606", "0.0606060606", "0.0606060606"],
                "{format} {number}"
            );
        }
    }
}

#[test]
fn a_file_of_many_blocks_loses_nothing_at_their_cuts() {
    let sandbox = Sandbox::new();
    for (format, text) in writings() {
        sandbox.write("corpus", text.replace('\n', "\r\n").repeat(2500)).ok("build corpus -o i --force");
        assert_eq!(
            [sandbox.total("tokens"), sandbox.count("sri lanka"), sandbox.count("café noir")],
            [102_500, 5000, 5000],
            "{format}"
        );
    }
}
