//! The text layer of a PDF.
//!
//! `objects` loads the file. `drawing` reduces pages to what draws their text, and has `pdf-extract` turn that into
//! placed letters. `lines` makes lines of those, `furniture` drops running heads, and `reflow` makes paragraphs.

mod drawing;
mod fonts;
mod furniture;
mod lines;
mod objects;
mod reflow;
mod streams;

use pdf_extract::{Document, ObjectId};

use self::drawing::Drawing;
use self::lines::Lines;
use self::objects::Loaded;
use crate::prose::Prose;
use crate::{Error, Options, Result, panics};

/// What fonts and the operations of one drawing take.
const WORK_MEMORY: usize = 8 << 20;
/// A sample is this many pages, evenly spread.
const SAMPLE_PAGES: usize = 12;

impl From<pdf_extract::Error> for Error {
    fn from(error: pdf_extract::Error) -> Self {
        match error {
            pdf_extract::Error::Decryption(_) | pdf_extract::Error::InvalidPassword => Self::Encrypted,
            error => Self::damaged(error),
        }
    }
}

fn read_fields(document: &Document, prose: &mut Prose) {
    let Ok(info) = document.get_dict_in_dict(&document.trailer, b"Info") else { return };
    for (name, key) in [("title", &b"Title"[..]), ("author", b"Author")] {
        if let Ok(value) = info.get_deref(key, document).and_then(pdf_extract::decode_text_string) {
            prose.field(name, &value);
        }
    }
}

pub(crate) fn read(bytes: &[u8], options: &Options, prose: &mut Prose) -> Result<()> {
    let Loaded { document, held } = objects::load(bytes, options, WORK_MEMORY)?;
    read_fields(&document, prose);
    let pages: Vec<ObjectId> = document.page_iter().collect();
    if pages.is_empty() {
        return Err(Error::damaged("it has no pages"));
    }
    let step = if options.is_sample { pages.len().div_ceil(SAMPLE_PAGES) } else { 1 };
    let pages: Vec<_> = pages.into_iter().enumerate().step_by(step).collect();
    let (mut drawing, mut lines) = (Drawing::new(&document, bytes.len(), held, options), Lines::default());
    // Pages are drawn many at a time. After a fault they are drawn one by one, to find the page that has it.
    let (mut rest, mut singly) = (&pages[..], false);
    while let [(number, _), ..] = rest {
        let drawn = lines.pages.len();
        let next = if singly { &rest[..1] } else { rest };
        match panics::contained(|| drawing.draw(next.iter().map(|&(_, page)| page), &mut lines)) {
            Ok(count) => rest = &rest[count..],
            Err(error @ Error::Damaged { .. }) => {
                lines.truncate(drawn);
                if std::mem::replace(&mut singly, true) {
                    prose.sink.fault(error.within(format!("page {}", number + 1)))?;
                    rest = &rest[1..];
                }
            }
            Err(error) => return Err(error),
        }
        // The text is held once more by the sink, and the pages to come are expected to be like these.
        if held + WORK_MEMORY + lines.memory > options.memory {
            return Err(Error::Memory(
                held + WORK_MEMORY + lines.memory * pages.len() / lines.pages.len().max(1),
            ));
        }
    }
    if lines.unknown_glyphs > lines.known_glyphs {
        return Err(Error::NoText("its fonts do not say which letters they draw, so it needs OCR"));
    }
    furniture::remove(&mut lines.pages);
    reflow::write(&lines.pages, prose)?;
    prose.require_text("if it is a scan, it needs OCR")
}
