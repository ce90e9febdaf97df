use mwu_documents::{Error, Kind, Options};

use crate::{OPTIONS, read, read_with, refusal};

const PROSE: &str = "the old boat has broken down";

#[test]
fn a_row_is_a_document_with_fields() {
    for (table, expected) in [
        ("id,year,text\r\na,1961,\"One, \"\"two\"\"\nthree\"\r\n,,\r\n", "#a year=1961|One, \"two\"\nthree"),
        ("year;Text\n1961;One, two\n", "# year=1961|One, two"),
        ("sep=;\na,b;text\n1,5;One\n", "# a,b=1,5|One"),
        ("text\nOne, two; three\n", "#|One, two; three"),
        ("n\ttext\n1\t\"Stop, he said\n2\tGo\n", "# n=1|\"Stop, he said|# n=2|Go"),
        ("n,word\n1,boat\n", "# n=1|boat"),
    ] {
        assert_eq!(read(Kind::Csv, table), expected, "{table}");
    }
}

#[test]
fn the_text_column_is_taken_only_if_it_is_plain() {
    assert_eq!(
        read(Kind::Csv, format!("author,body\nIda Marsh,{PROSE}")),
        format!("# author=Ida Marsh|{PROSE}")
    );
    let table = format!("n,title,body\n1,{PROSE},{PROSE} again");
    assert!(matches!(refusal(Kind::Csv, &table), Error::TextColumn(names) if names == ["title", "body"]));
    let naming = |name| read_with(Kind::Csv, &table, &Options { text_field: Some(name), ..OPTIONS });
    assert!(naming("body").unwrap().ends_with("again"));
    assert!(matches!(naming("story"), Err(Error::TextColumn(names)) if names.len() == 3));
    assert!(matches!(refusal(Kind::Csv, format!("1,{PROSE}\n2,{PROSE}")), Error::NoHeader));
}

#[test]
fn a_title_is_passed_over_only_above_a_sure_header() {
    for title in ["Report,", "# Exported today"] {
        let table = format!("n;Text\n1;{PROSE}");
        assert_eq!(read(Kind::Csv, format!("{title}\n\n{table}")), read(Kind::Csv, table));
        assert!(matches!(refusal(Kind::Csv, format!("{title}\nn,body\n1,{PROSE}")), Error::NoHeader));
    }
}

#[test]
fn a_row_of_another_width_is_refused_with_its_line() {
    assert!(matches!(refusal(Kind::Csv, "n,text\n1,a\n2,b,c\n"), Error::Damaged { line: Some(3), .. }));
}
