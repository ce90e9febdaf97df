//! What a file's extension and first bytes say about it. Extensions come in lower case.

use memchr::memmem;
use quick_xml::events::Event;

use crate::{Kind, is_among};

/// Images, fonts, sound, video, style sheets, scripts and programs. None is also the code of a language, with which
/// the files of parallel corpora end.
const WITHOUT_PROSE: &str = "png jpg jpeg gif svg svgz webp avif heic bmp ico tif tiff psd eps emf wmf \
    xpm xbm xcf dia apng mng jp2 jxl pbm pgm ppm pnm tga pcx icns \
    ttf ttc otf woff woff2 eot mp3 wav ogg oga flac m4a opus aac aiff midi wma \
    mp4 m4v mov avi mkv webm swf ogv mpg mpeg wmv flv \
    css scss js mjs wasm xsl xslt xsd dtd rng webmanifest exe dll dylib pyc jar";

/// Formats that may hold prose, but that no adapter reads.
const UNSUPPORTED: &str =
    "doc rtf wpd pages ppt pptx odp xls xlsx xlsb ods mobi azw3 djvu zip tar tgz 7z rar";

pub fn holds_no_prose(extension: &str) -> bool {
    is_among(extension, WITHOUT_PROSE)
}

/// A file that is no text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Document(Kind),
    Image,
    /// An archive, or a format of documents that has no adapter.
    Unsupported,
}

/// Nothing, if the file may be text. Its content wins over its extension.
pub fn binary_kind(extension: &str, start: &[u8]) -> Option<Binary> {
    let named = match extension {
        "pdf" => Some(Kind::Pdf),
        "docx" | "docm" | "dotx" => Some(Kind::Docx),
        "odt" | "ott" => Some(Kind::Odt),
        "epub" => Some(Kind::Epub),
        "parquet" | "pq" => Some(Kind::Parquet),
        _ => None,
    };
    let holds = |text: &str| memmem::find(start, text.as_bytes()).is_some();
    let kind = match start {
        [b'%', b'P', b'D', b'F', b'-', ..] => Some(Kind::Pdf),
        [b'P', b'A', b'R', b'1' | b'E', 0..0x20, ..] => Some(Kind::Parquet),
        [b'P', b'K', 3, 4, ..] if holds("mimetypeapplication/epub+zip") => Some(Kind::Epub),
        [b'P', b'K', 3, 4, ..] if holds("mimetypeapplication/vnd.oasis.opendocument.text") => Some(Kind::Odt),
        [b'P', b'K', 3, 4, ..] if holds("word/") && extension != "zip" => Some(Kind::Docx),
        // The second is the container of older Office files, and of newer ones that have a password.
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => named,
        [b'{', b'\\', b'r', b't', b'f', ..] => None,
        [0x89, b'P', b'N', b'G', ..]
        | [0xff, 0xd8, 0xff, ..]
        | [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => {
            return Some(Binary::Image);
        }
        _ if is_among(extension, UNSUPPORTED) && start.contains(&0) => None,
        _ => return named.map(Binary::Document),
    };
    Some(kind.map_or(Binary::Unsupported, Binary::Document))
}

/// The format of a text that is markup, by its extension and its first element.
pub fn markup_kind(extension: &str, start: &str) -> Option<Kind> {
    let named = match extension {
        "html" | "htm" | "xhtml" | "shtml" => return Some(Kind::Html),
        "md" | "markdown" | "mdown" | "mkd" | "rmd" | "qmd" => return Some(Kind::Markdown),
        "tmx" => return Some(Kind::Tmx),
        "xlf" | "xliff" | "sdlxliff" | "mqxliff" => return Some(Kind::Xliff),
        "xml" | "tei" => Some(Kind::Xml),
        _ => None,
    };
    if !start.trim_start().starts_with('<') {
        return named;
    }
    let (mut reader, mut kind) = (quick_xml::Reader::from_str(start), named);
    loop {
        match reader.read_event() {
            Ok(Event::Decl(_)) => kind = Some(Kind::Xml),
            Ok(Event::DocType(name)) if name.to_ascii_lowercase().starts_with("html") => {
                return Some(Kind::Html);
            }
            Ok(Event::Start(root)) => {
                return match &*root.local_name().as_ref().to_ascii_lowercase() {
                    "html" => Some(Kind::Html),
                    "tmx" => Some(Kind::Tmx),
                    "xliff" => Some(Kind::Xliff),
                    "tei" | "teicorpus" => Some(Kind::Xml),
                    _ => kind,
                };
            }
            Ok(Event::Eof) | Err(_) => return kind,
            Ok(_) => {}
        }
    }
}

/// The label of the encoding that an XML declaration or a `<meta>` of HTML names.
pub fn declared_encoding(extension: &str, start: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(start);
    let kind = markup_kind(extension, &start).filter(|&kind| kind != Kind::Markdown)?;
    if let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_str(start.trim_start()).read_event()
        && let Some(Ok(label)) = declaration.encoding()
    {
        return Some(label.into_owned());
    }
    (kind == Kind::Html).then(|| crate::html::charset(&start)).flatten()
}
