//! Reduces pages to the operations that draw text, and has `pdf-extract` run those as one page of a new document.
//!
//! On the pages as they are, that library parses each font again for each page, takes pictures for operations, recurses
//! without end in a form that holds itself, mixes up the fonts of forms and pages, and drops what `'` and `"` show.

use std::collections::HashMap;

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document, Object, ObjectId, Stream, dictionary};

use super::fonts::Copier;
use super::lines::Lines;
use super::streams::unpack;
use crate::{Error, MAX_UNPACKED, Options, Result};

/// Operations take some forty times their bytes once they are parsed. So they are parsed about this many at a time.
const PIECE: usize = 64 << 10;
const GROWTH: usize = 40;
/// How deep forms may nest, and how far up a page may inherit.
const MAX_NESTING: usize = 32;
/// The operation that stands for the end of a page. The library reports it as a stroke.
const END_OF_PAGE: &[u8] = b"S\n";

pub(super) struct Drawing<'a> {
    source: &'a Document,
    options: &'a Options<'a>,
    /// What the source takes.
    held: usize,
    /// How many more bytes of operations may be unpacked. Forms that hold forms could multiply them without end.
    allowance: usize,
    operations: Vec<u8>,
    /// The fonts that they use, and their names by the address of the original.
    fonts: Dictionary,
    font_names: HashMap<*const Object, String>,
    font_memory: usize,
}

/// The state of one page or form that matters for what is kept.
#[derive(Default)]
struct Nesting {
    saved_states: usize,
    /// For each open stretch of marked content, whether it is a header or a footer.
    marks: Vec<bool>,
}

/// Parses whole operations from the front of `bytes`, and returns them with the rest.
fn next_operations(bytes: &[u8], require: impl Fn(usize) -> Result<()>) -> Result<(Vec<Operation>, &[u8])> {
    let mut len = PIECE;
    while let Some(ahead) = bytes.get(len..)
        && let Some(end) = ahead.windows(2).position(|pair| pair[0].is_ascii_alphabetic() && pair[1] <= b' ')
    {
        // A cut inside a string or a picture does not parse.
        let (piece, rest) = bytes.split_at(len + end + 2);
        require(piece.len() * GROWTH)?;
        match Content::decode_strict(piece) {
            Ok(content) => return Ok((content.operations, rest)),
            Err(_) => len = piece.len() + piece.len() / 4,
        }
    }
    require(bytes.len() * GROWTH)?;
    Ok((Content::decode(bytes)?.operations, &[]))
}

impl<'a> Drawing<'a> {
    pub fn new(source: &'a Document, file_size: usize, held: usize, options: &'a Options<'a>) -> Self {
        let allowance = file_size.saturating_mul(1000).min(MAX_UNPACKED as usize);
        let (operations, fonts, font_names) = Default::default();
        Self { source, options, held, allowance, operations, fonts, font_names, font_memory: 0 }
    }

    fn require(&self, bytes: usize) -> Result<()> {
        self.options.require(self.held + self.font_memory + bytes)
    }

    /// Draws as many of `pages` as are worth one parsing of their fonts, and returns how many.
    pub fn draw(&mut self, pages: impl Iterator<Item = ObjectId>, lines: &mut Lines) -> Result<usize> {
        (self.operations, self.fonts, self.font_names, self.font_memory) = Default::default();
        let mut count = 0;
        for page in pages {
            self.add_page(page)?;
            count += 1;
            if self.operations.len() > 2 * PIECE {
                break;
            }
        }
        self.require(self.operations.len() * GROWTH)?;
        let mut document = Document::new();
        let page = dictionary! {
            "Type" => "Page",
            "MediaBox" => vec![Object::Integer(0); 4],
            "Resources" => dictionary! { "Font" => std::mem::take(&mut self.fonts) },
            "Contents" => document.add_object(Stream::new(Dictionary::new(), std::mem::take(&mut self.operations))),
        };
        let kids = vec![Object::from(document.add_object(page))];
        let pages = document.add_object(dictionary! { "Type" => "Pages", "Kids" => kids, "Count" => 1 });
        let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
        document.trailer.set("Root", catalog);
        pdf_extract::output_doc(&document, lines).map_err(Error::damaged)?;
        Ok(count)
    }

    fn add_page(&mut self, page: ObjectId) -> Result<()> {
        let source = self.source;
        let parent = |node: &&'a Dictionary| source.get_dict_in_dict(node, b"Parent").ok();
        let ancestors = std::iter::successors(Some(source.get_dictionary(page)?), parent);
        let resources =
            ancestors.take(MAX_NESTING).find_map(|node| source.get_dict_in_dict(node, b"Resources").ok());
        let mut content = Vec::new();
        for part in source.get_page_contents(page) {
            content.extend(self.unpack(source.get_object(part)?.as_stream()?, content.len())?);
            content.push(b'\n');
        }
        self.add_content(&content, resources, None, 0)?;
        self.operations.extend(END_OF_PAGE);
        Ok(())
    }

    fn unpack(&mut self, stream: &Stream, beside: usize) -> Result<Vec<u8>> {
        let content = unpack(stream, |bytes| self.require(2 * (beside + bytes)))?;
        self.require(2 * (beside + content.len()))?;
        let left = self.allowance.checked_sub(content.len().max(256));
        self.allowance =
            left.ok_or_else(|| Error::Limit("it unpacks to over 1,000 times its size, or 1 GiB".into()))?;
        Ok(content)
    }

    fn push(&mut self, operator: &str, operands: Vec<Object>) -> Result<()> {
        self.operations.extend(Content { operations: [Operation::new(operator, operands)] }.encode()?);
        self.operations.push(b'\n');
        Ok(())
    }

    /// Adds a page or a form, and leaves the graphics state as it was.
    fn add_content(
        &mut self,
        mut content: &[u8],
        resources: Option<&'a Dictionary>,
        matrix: Option<&Vec<Object>>,
        depth: usize,
    ) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(Error::Limit(format!("its forms nest more than {MAX_NESTING} deep")));
        }
        if [b"BT", b"Do"].iter().all(|operator| memchr::memmem::find(content, *operator).is_none()) {
            return Ok(());
        }
        self.push("q", Vec::new())?;
        if let Some(matrix) = matrix {
            self.push("cm", matrix.clone())?;
        }
        let mut nesting = Nesting::default();
        while !content.is_empty() {
            let operations;
            (operations, content) =
                next_operations(content, |bytes| self.require(bytes + self.operations.len()))?;
            for operation in operations {
                self.add_operation(operation, resources, &mut nesting, depth)?;
            }
        }
        (0..=nesting.saved_states).try_for_each(|_| self.push("Q", Vec::new()))
    }

    fn add_operation(
        &mut self,
        Operation { operator, mut operands }: Operation,
        resources: Option<&'a Dictionary>,
        nesting: &mut Nesting,
        depth: usize,
    ) -> Result<()> {
        let (source, is_furniture) = (self.source, nesting.marks.last() == Some(&true));
        let resource = |kind: &[u8]| {
            let named = source.get_dict_in_dict(resources?, kind).ok()?;
            named.get_deref(operands.first()?.as_name().ok()?, source).ok()
        };
        match &*operator {
            "Tj" | "TJ" | "'" | "\"" | "Do" if is_furniture => return Ok(()),
            "BT" | "cm" | "Tm" | "Td" | "TD" | "T*" | "Tc" | "Tw" | "Tz" | "TL" | "Ts" | "Tj" | "TJ" => {}
            "q" => nesting.saved_states += 1,
            "Q" if nesting.saved_states > 0 => nesting.saved_states -= 1,
            "Tf" => {
                operands[0] =
                    self.font(resource(b"Font").ok_or_else(|| Error::damaged("a font is missing"))?)?
            }
            "'" | "\"" => {
                let text = operands.split_off(operands.len().saturating_sub(1));
                for (operator, spacing) in ["Tw", "Tc"].into_iter().zip(operands) {
                    self.push(operator, vec![spacing])?;
                }
                self.push("T*", Vec::new())?;
                return self.push("Tj", text);
            }
            "Do" => {
                let form = resource(b"XObject").and_then(|object| object.as_stream().ok());
                let Some(form) = form.filter(|form| !form.dict.has(b"Width")) else { return Ok(()) };
                let own = source.get_dict_in_dict(&form.dict, b"Resources").ok();
                let (content, matrix) =
                    (self.unpack(form, 0)?, form.dict.get(b"Matrix").and_then(Object::as_array));
                return self.add_content(&content, own.or(resources), matrix.ok(), depth + 1);
            }
            "BMC" | "BDC" => {
                let kind = operands
                    .get(1)
                    .and_then(|it| it.as_dict().and_then(|it| it.get(b"Type")?.as_name()).ok());
                nesting.marks.push(is_furniture || kind == Some(b"Pagination"));
                return Ok(());
            }
            "EMC" => {
                nesting.marks.pop();
                return Ok(());
            }
            _ => return Ok(()),
        }
        self.push(&operator, operands)
    }

    /// The name of a font among those of the drawing.
    fn font(&mut self, font: &'a Object) -> Result<Object> {
        let address = std::ptr::from_ref(font);
        if !self.font_names.contains_key(&address) {
            let mut copier = Copier { document: self.source, require: |bytes| self.require(bytes), held: 0 };
            let (copy, name) = (copier.copy(font, 0)?, format!("F{}", self.font_names.len()));
            self.font_memory += { copier }.held;
            self.fonts.set(name.clone(), copy);
            self.font_names.insert(address, name);
        }
        Ok(Object::Name(self.font_names[&address].clone().into_bytes()))
    }
}
