use std::io::{Cursor, Write};

use mwu_documents::{Error, Kind};

use crate::{read, refusal};

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn docx(body: &str) -> Vec<u8> {
    zipped(&[
        ("_rels/.rels", "<R><Relationship Type='x/officeDocument' Target='/word/document2.xml'/></R>"),
        ("docProps/core.xml", "<c><dc:title>T</dc:title><dc:creator>A</dc:creator></c>"),
        ("word/comments.xml", "<w:p><w:r><w:t>Comment</w:t></w:r></w:p>"),
        ("word/document2.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
    ])
}

#[test]
fn word_gives_its_text_as_if_changes_were_accepted() {
    let body = "<w:p><w:pPr><w:pStyle w:val='TOC1'/></w:pPr><w:r><w:t>Contents</w:t></w:r></w:p>\
        <w:p><w:r><w:t>wi</w:t></w:r>\n<w:r><w:t>nd</w:t><w:tab/></w:r><w:del><w:r><w:delText>old</w:delText></w:r></w:del>\
        <w:r><w:instrText>PAGE</w:instrText><mc:Choice><w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent>\
        </mc:Choice><mc:Fallback><w:p><w:r><w:t>Box</w:t></w:r></w:p></mc:Fallback></w:r><w:ins><w:r><w:t>farm</w:t></w:r></w:ins></w:p>";
    assert_eq!(read(Kind::Docx, docx(body)), "# title=T author=A|Box|wind farm");
    assert!(matches!(refusal(Kind::Docx, docx("<w:p/>")), Error::NoText(_)));
}

#[test]
fn a_member_that_unpacks_too_far_is_refused_unread() {
    let mut file = docx("");
    let entry = file.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    file[entry + 24..entry + 28].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert!(matches!(refusal(Kind::Docx, file), Error::Limit(_)));
}

#[test]
fn open_document_leaves_out_comments_and_deletions() {
    let content = "<o:text><t:tracked-changes><t:p>Old</t:p></t:tracked-changes><t:p>wind<t:s/><o:annotation><t:p>Why?</t:p>\
        </o:annotation><t:span>farm</t:span></t:p></o:text>";
    assert_eq!(read(Kind::Odt, zipped(&[("content.xml", content)])), "#|wind farm");
    let locked = zipped(&[("META-INF/manifest.xml", "<m><m:encryption-data/></m>")]);
    assert!(matches!(refusal(Kind::Odt, locked), Error::Encrypted));
}

#[test]
fn an_epub_is_read_in_the_order_of_its_spine() {
    let book = |hidden: &str| {
        let item = |id, href| format!("<item id='{id}' href='{href}' media-type='application/xhtml+xml'/>");
        let contents = format!(
            "<p>{}{}<itemref idref='b'/><itemref idref='a'/></p>",
            item("a", "a%20a.html"),
            item("b", "../b.html")
        );
        zipped(&[
            ("META-INF/container.xml", "<c><rootfile full-path='book/c.opf'/></c>"),
            ("META-INF/encryption.xml", &format!("<e><CipherReference URI='{hidden}'/></e>")),
            ("book/c.opf", &contents),
            ("book/a a.html", "<p>Second"),
            ("b.html", "<p>First"),
        ])
    };
    assert_eq!(read(Kind::Epub, book("font.otf")), "#|First|Second");
    assert!(matches!(refusal(Kind::Epub, book("b.html")), Error::Encrypted));
}
