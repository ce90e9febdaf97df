use mwu_documents::{Error, Kind, Options};
use pdf_extract::{
    Dictionary, Document, EncryptionState, EncryptionVersion, Object, Permissions, Stream, dictionary,
};

use crate::{OPTIONS, read, read_with, refusal};

/// Its pages have the fonts `R` and `Code`, and a form `Form`.
fn pdf(pages: &[String], form: &str) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let mut stream = |dictionary, content: &str| document.add_object(Stream::new(dictionary, content.into()));
    let form = stream(dictionary! { "Subtype" => "Form" }, form);
    let contents: Vec<_> = pages.iter().map(|page| stream(Dictionary::new(), page)).collect();
    let font = |name: &str| dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => name };
    let resources = dictionary! {
        "Font" => dictionary! { "R" => font("Times-Roman"), "Code" => font("Courier") },
        "XObject" => dictionary! { "Form" => form },
    };
    let tree = document.new_object_id();
    let page = |content| {
        document.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content })
    };
    let kids: Vec<Object> = contents.into_iter().map(page).map(Object::from).collect();
    document.set_object(tree, dictionary! { "Type" => "Pages", "Kids" => kids, "Resources" => resources });
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    document.compress();
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// A file that opens without a password, and has a further stream of objects that unpacks to `len` bytes.
fn encrypted(plain: &[u8], len: usize) -> Vec<u8> {
    let mut document = Document::load_mem(plain).unwrap();
    // The library writes no stream of the real type.
    let mut objects =
        Stream::new(dictionary! { "Type" => "ObjStX", "N" => 0, "First" => 0 }, vec![b' '; len]);
    objects.compress().unwrap();
    document.add_object(objects);
    document.trailer.set("ID", vec![Object::string_literal("ferry"); 2]);
    let (owner_password, permissions) = ("owner", Permissions::empty());
    let version = EncryptionVersion::V2 {
        document: &document,
        owner_password,
        user_password: "",
        key_length: 128,
        permissions,
    };
    document.encrypt(&EncryptionState::try_from(version).unwrap()).unwrap();
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    let at = bytes.windows(6).position(|name| name == b"ObjStX").unwrap();
    bytes[at + 5] = b'm';
    bytes
}

/// Lines of ten points, the first just under `y`.
fn lines(font: &str, x: u32, y: u32, lines: &[&str]) -> String {
    let shown: String = lines.iter().map(|line| format!("({line}) ' ")).collect();
    format!("BT /{font} 10 Tf 12 TL {x} {y} Td {shown}ET\n")
}

#[test]
fn paragraphs_go_on_over_pages_without_their_running_heads() {
    let bodies = [
        ["The harbour board has agreed to buy a sec-", "ond ferry for the crews of the new wind"],
        ["farm, which lies some miles off the point.", "It is late."],
        ["Nobody on the island had thought that the", "board would agree."],
    ];
    let page = |(number, body): (usize, &[&str; 2])| {
        lines("R", 70, 800, &[&format!("Harbour News, page {number}")])
            + &lines("R", 70, 760, body)
            + &lines("R", 300, 40, &[&number.to_string()])
    };
    assert_eq!(
        read(Kind::Pdf, pdf(&bodies.iter().enumerate().map(page).collect::<Vec<_>>(), "")),
        "#|The harbour board has agreed to buy a sec-\nond ferry for the crews of the new wind farm, which lies some miles off \
         the point. It is late.|Nobody on the island had thought that the board would agree."
    );
}

#[test]
fn cells_stand_apart_and_code_and_contents_are_left_out() {
    let page = [
        lines("R", 70, 760, &["The first chapter . . . . . . . . 12"]),
        lines("R", 70, 700, &["Early boat"]),
        lines("R", 200, 700, &["wind farm"]),
        lines("Code", 70, 650, &["ls -l boats"]),
        format!("/Artifact <</Type/Pagination>> BDC {} EMC /Form Do", lines("R", 70, 30, &["Draft"])),
    ];
    let form = lines("R", 70, 600, &["In a form"]);
    assert_eq!(read(Kind::Pdf, pdf(&[page.concat()], &form)), "#|Early boat|wind farm|In a form");
    assert_eq!(read(Kind::Pdf, pdf(&[lines("Code", 70, 700, &["All typed."])], "")), "#|All typed.");
}

#[test]
fn a_file_that_forbids_copying_is_read_within_the_same_limits() {
    let plain = pdf(&[lines("R", 70, 700, &["The key /Encrypt 5 0 R locks it."])], "");
    for file in [plain.clone(), encrypted(&plain, 100)] {
        assert_eq!(read(Kind::Pdf, file), "#|The key /Encrypt 5 0 R locks it.");
    }
    assert!(matches!(refusal(Kind::Pdf, encrypted(&plain, 12 << 20)), Error::Memory(_)));
}

#[test]
fn what_would_end_the_process_is_an_error() {
    assert!(matches!(refusal(Kind::Pdf, pdf(&["/Form Do".into()], "/Form Do")), Error::Limit(_)));
    let without_font = [lines("R", 70, 700, &["Sound"]), "BT (text) Tj ET".into()];
    let error = refusal(Kind::Pdf, pdf(&without_font, ""));
    assert!(matches!(&error, Error::Damaged { cause, .. } if cause.starts_with("page 2")), "{error:?}");
    let large = pdf(&[" ".repeat(12 << 20)], "");
    assert!(matches!(
        read_with(Kind::Pdf, large, &Options { memory: 16 << 20, ..OPTIONS }),
        Err(Error::Memory(_))
    ));
}
