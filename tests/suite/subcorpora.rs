//! Conditions on fields, and counts by their values.

use std::collections::BTreeMap;

use fastrand::Rng;
use mwu::{
    CollocateOptions, Destination, ExtractOptions, Index, Method, NgramOptions, RankedOptions, Target,
};

use crate::cluster::on_cluster;
use crate::common::{Sandbox, column};
use crate::properties::{cell, random_resources};
use crate::toy_corpus::{Document, index, matches, random_documents, rows, runs};

type Case = (&'static str, fn(&Document) -> bool);

const CONDITIONS: [Case; 8] = [
    ("genre=news", |document| document.genre == "news"),
    ("Genre = law|blog", |document| ["Law", "blog"].contains(&document.genre)),
    ("genre!=news", |document| document.genre != "news"),
    ("genre=", |document| document.genre.is_empty()),
    ("year>=1000", |document| document.year >= 1000),
    ("year<1002", |document| document.year < 1002),
    ("folder=b", |document| document.folder == "in/b"),
    ("document!=d0|d5|d9", |document| !["d0", "d5", "d9"].contains(&&*document.name)),
];

/// All that the commands about queries say.
fn answers(index: &Index, keep_punctuation: bool) -> Vec<String> {
    let (mut all, variants) = (Vec::new(), index.variants(None).unwrap());
    let typed = ["up", "give _", "_ _", "/VERB up", "{give} _{0,2} up", "*e hand*"]
        .map(|text| index.query(text, keep_punctuation));
    let widened = ["give up", "the hands"].map(|text| variants.query(index, text, keep_punctuation));
    for query in typed.into_iter().chain(widened).map(Result::unwrap) {
        let queries = std::slice::from_ref(&query);
        all.push(format!("{:?} {:?}", index.count_all(queries).unwrap(), matches(index, &query)));
        let mut add = |cells: Vec<String>| {
            all.push(cells.join("|"));
            Ok(())
        };
        let sample =
            mwu::ConcordanceOptions { sample: Some(3), sort: Some(mwu::Side::Left), ..Default::default() };
        index.concordance(&query, &sample, |line| add(line.cells().map(cell).collect())).unwrap();
        index
            .collocates(&query, &CollocateOptions::default(), |found| add(found.cells().map(cell).collect()))
            .unwrap();
        index.count_by(queries, "folder", |_, count| add(vec![format!("{count:?}")])).unwrap();
    }
    all
}

fn page(index: &Index) -> String {
    let sandbox = Sandbox::new();
    let destination =
        Destination::for_page(&Target::file(sandbox.path("page.html")), index.sources()).unwrap();
    index.report(&Default::default(), destination).unwrap();
    sandbox.read("page.html")
}

#[test]
fn a_subcorpus_equals_an_index_of_only_its_documents() {
    let mut units = 0;
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let documents = random_documents(random);
        let cases: Vec<Case> = [CONDITIONS[seed as usize % 8]]
            .into_iter()
            .chain((seed >= 16).then(|| CONDITIONS[random.usize(4..8)]))
            .collect();
        let chosen: Vec<_> = documents
            .iter()
            .filter(|document| cases.iter().all(|(_, test)| test(document)))
            .cloned()
            .collect();
        let conditions: Vec<_> = cases.iter().map(|(text, _)| text.parse().unwrap()).collect();
        let whole = index(&documents, &if seed % 7 == 0 { on_cluster() } else { random_resources(random) });
        let (part, keep_punctuation) = (whole.subcorpus(&conditions).unwrap(), random.bool());
        if chosen.is_empty() {
            assert_eq!(
                (part.count("_").unwrap(), rows(part.ngrams(&Default::default())).len()),
                (0, 0),
                "seed {seed}"
            );
            continue;
        }
        let alone = index(&chosen, &Default::default());
        assert_eq!(answers(&part, keep_punctuation), answers(&alone, keep_punctuation), "seed {seed}");
        let ngrams =
            NgramOptions { keep_punctuation, tags: seed % 4 == 1, gaps: seed % 4 == 2, ..Default::default() };
        assert_eq!(rows(part.ngrams(&ngrams)), rows(alone.ngrams(&ngrams)), "seed {seed}");
        let method = [Method::default(), Method::Helas(Default::default())][seed as usize % 2].clone();
        let options = ExtractOptions { keep_punctuation, ..method.into() };
        let list = rows(alone.extract(&options));
        assert_eq!(rows(part.extract(&options)), list, "seed {seed}");
        assert!(seed % 6 != 4 || page(&part) == page(&alone), "seed {seed}");
        units += list.len();
    }
    assert!(units > 100, "{units}");
}

#[test]
fn counts_by_a_field_equal_brute_force() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let (documents, keep_punctuation) = (random_documents(random), random.bool());
        let index = index(&documents, &random_resources(random));
        let queries = ["_ up", "{give} _"].map(|text| index.query(text, keep_punctuation).unwrap());
        for field in ["genre", "year", "folder", "document"] {
            let mut expected = BTreeMap::<_, [u64; 2]>::new();
            for (place, document) in
                (0..2).flat_map(|place| documents.iter().map(move |document| (place, document)))
            {
                let (order, value) = match field {
                    "genre" => (u32::from(document.genre.is_empty()), document.genre.to_owned()),
                    "year" => (document.year, document.year.to_string()),
                    "folder" => (0, document.folder.to_owned()),
                    _ => (0, document.name.clone()),
                };
                for run in runs(document, keep_punctuation).filter(|run| !run.is_empty()) {
                    let [freq, words] = expected.entry((place, order, value.clone())).or_default();
                    *freq += run
                        .windows(2)
                        .filter(|pair| [pair[1][0] == "up", pair[0][1] == "give"][place])
                        .count() as u64;
                    *words += run.len() as u64;
                }
            }
            let mut found = Vec::new();
            let each = |place, count: mwu::ValueCount| {
                found.push((place, count.value.to_owned(), [count.freq, count.words]));
                Ok(())
            };
            index.count_by(&queries, field, each).unwrap();
            let expected: Vec<_> =
                expected.into_iter().map(|((place, _, value), counts)| (place, value, counts)).collect();
            assert_eq!(found, expected, "seed {seed}: {field}");
        }
    }
}

#[test]
fn a_part_as_reference_equals_its_own_index() {
    let (sandbox, documents) = (Sandbox::new(), random_documents(&mut Rng::with_seed(5)));
    let conditions = |text: &str| vec![text.parse().unwrap()];
    let whole = index(&documents, &Default::default());
    let other = documents
        .iter()
        .filter(|document| document.folder == "in/b")
        .flat_map(|document| &document.sentences);
    sandbox.write(
        "b.tok",
        other
            .map(|sentence| sentence.iter().map(|token| token[0]).collect::<Vec<_>>().join(" ") + "\n")
            .collect::<String>(),
    );
    sandbox.ok("build b.tok -o b");
    let part = whole.subcorpus(&conditions("folder=a")).unwrap();
    let list = |options: RankedOptions| rows(part.extract(&Method::Ranked(options).into()));
    let by_path = list(RankedOptions { reference: Some(sandbox.path("b")), ..Default::default() });
    assert!(
        by_path.len() > 3
            && list(RankedOptions { reference_where: conditions("folder=b"), ..Default::default() })
                == by_path
    );
    let mut spread = list(RankedOptions::default());
    let all = spread.len();
    spread.retain(|row| row[6].parse::<u64>().unwrap() >= 2);
    assert!(
        (1..all).contains(&spread.len())
            && list(RankedOptions { min_documents: 2, ..Default::default() }) == spread
    );
}

fn dated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("c/old/a.tok", "green tea")
        .write("c/old/b.tok", "green tea green tea")
        .write("c/new/c.tok", "green tea or not");
    sandbox.write("c/new/d.tok", "green tea green tea green tea");
    sandbox
        .write("m.csv", "document,date,kind\na,2019-12-31,x|y\nb,2020/3/4,x\nc,unknown,y\nd,03/04/2021,z\n");
    sandbox.ok("build c -o i --metadata m.csv");
    sandbox
}

#[test]
fn conditions_are_read_as_people_type_them() {
    let sandbox = dated();
    for (conditions, expected) in [
        ("document=b.tok", "2"),
        ("document=B|old/a", "3"),
        ("folder=c/old/", "3"),
        (r"folder=c\new", "4"),
        ("date=2020", "2"),
        ("kind=x|y", "1"),
        ("kind=y|x", "3"),
        ("date>=2020 --where kind!=z", "2"),
        ("date<=2020-03 --where date!=03/04/2021", "3"),
        ("kind=z --where folder=old", "0"),
    ] {
        assert_eq!(
            column(&sandbox.ok(&format!("count i 'green tea' --where {conditions}")), "freq"),
            [expected],
            "{conditions}"
        );
    }
    assert_eq!(
        sandbox.ok("count i 'green tea' --by FOLDER"),
        "query\tfolder\tfreq\tper_million\ngreen tea\tc/new\t4\t400000\ngreen tea\tc/old\t3\t500000\n"
    );
}

#[test]
fn a_wrong_condition_lists_what_there_is_and_an_empty_part_is_no_error() {
    let sandbox = dated();
    sandbox.fails("count i tea --where genre=x", 1, &["\"genre\"", "date, kind, document, folder"]);
    sandbox.fails("count i tea --by genre", 1, &["--by", "date, kind"]);
    sandbox.fails("ngrams i --where kind=x|w", 1, &["\"w\"", r#""x", "x|y", "y", "z""#]);
    sandbox.fails("extract i --where date>2020", 1, &["c/new/d.tok", "03/04/2021", "1999-12-31"]);
    sandbox.fails("count i tea --where kind", 2, &["genre=news"]);
    sandbox.fails("count i tea --where date>May", 2, &["\"May\"", "number"]);
    sandbox.fails("extract i --method helas --min-documents 2", 2, &["--method ranked"]);
    for command in [
        "extract i",
        "extract i --method helas",
        "extract i --method affinity",
        "ngrams i",
        "collocates i tea",
        "concordance i tea",
    ] {
        let (table, notes) = sandbox.succeed(&format!("{command} --where kind=z --where folder=old"));
        assert!(
            table.lines().count() == 1 && notes.contains("No document meets"),
            "{command}: {table}{notes}"
        );
    }
    sandbox.ok("report i --where kind=z --where folder=old -o page.html");
    assert_eq!(sandbox.list(""), ["c", "i", "m.csv", "page.html"]);
}
