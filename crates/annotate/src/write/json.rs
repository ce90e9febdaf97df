//! JSON strings that are safe to show and to read line by line.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CharEscape, CompactFormatter, Formatter, Serializer};

/// Also escapes what steers a terminal, and what some readers take for a line end.
struct Cautious;

fn write_code(c: char, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    write!(out, "\\u{:04x}", u32::from(c))
}

impl Formatter for Cautious {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        let is_risky =
            |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        // These are the bytes with which such characters start.
        while let Some(at) = memchr::memchr3_iter(0x7f, 0xc2, 0xe2, text.as_bytes())
            .find(|&at| text[at..].starts_with(is_risky))
        {
            let mut rest = text[at..].chars();
            out.write_all(&text.as_bytes()[..at])?;
            rest.next().map_or(Ok(()), |c| write_code(c, out))?;
            text = rest.as_str();
        }
        out.write_all(text.as_bytes())
    }

    fn write_char_escape<W: Write + ?Sized>(&mut self, out: &mut W, escape: CharEscape) -> io::Result<()> {
        match escape {
            CharEscape::Backspace => write_code('\x08', out),
            CharEscape::FormFeed => write_code('\x0c', out),
            _ => CompactFormatter.write_char_escape(out, escape),
        }
    }
}

/// Keeps its buffer from one string to the next.
#[derive(Default)]
pub(super) struct JsonStrings(Vec<u8>);

impl JsonStrings {
    /// Appends `text` in quotes.
    pub fn push(&mut self, text: &str, out: &mut String) {
        self.0.clear();
        text.serialize(&mut Serializer::with_formatter(&mut self.0, Cautious))
            .expect("a vector takes any bytes");
        out.push_str(str::from_utf8(&self.0).expect("JSON is UTF-8"));
    }
}
