//! What a user is told of a document that cannot be read.

use mwu_documents::Error as Fault;
use mwu_runtime::{Message, Opt, format_size, message};

use crate::{Error, MAX_READER_MEMORY};

/// The most characters of a library's own words, which may quote the file.
const MAX_CAUSE: usize = 160;

fn or_leave_out(problem: Message) -> Message {
    message!("{}, leave it out with {}, or use {}", problem, Opt::Exclude.set_to("GLOB"), Opt::SkipErrors)
}

fn one_line(text: &str) -> String {
    text.chars().take(MAX_CAUSE).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

pub(crate) fn unsupported(name: &str) -> Error {
    let problem = "its format cannot be read; unpack it or save it as DOCX, PDF or CSV";
    Error::in_file(name, or_leave_out(problem.into()))
}

pub(crate) fn worded(name: &str, fault: Fault) -> Error {
    let line = if let Fault::Damaged { line, .. } = fault { line } else { None };
    let problem = match fault {
        Fault::Damaged { cause, .. } => or_leave_out(message!(
            "it is damaged, or cannot be read ({}); mend it or save it again",
            one_line(&cause)
        )),
        Fault::Encrypted => or_leave_out("it has a password or DRM; save a copy without".into()),
        Fault::NoText(reason) => or_leave_out(message!("it has no text ({reason}); give a copy that has")),
        Fault::Limit(limit) => or_leave_out(message!("{limit}; split it")),
        Fault::Memory(bytes) if bytes as u64 > MAX_READER_MEMORY => message!(
            "reading it needs more than {}, which no {} gives; split it, or leave it out with {}",
            format_size(MAX_READER_MEMORY),
            Opt::Memory,
            Opt::Exclude.set_to("GLOB")
        ),
        Fault::Memory(bytes) => {
            // An adapter stops at the first part that does not fit, and a later one may be somewhat larger.
            let needed = crate::budget_for(bytes as u64 / 2 * 3).div_ceil(1 << 20).next_multiple_of(32);
            message!("reading it needs more memory; use {}", Opt::Memory.set_to(format!("{needed}M")))
        }
        Fault::TextColumn(names) => {
            message!(
                "name the column that holds its text with {}: one of {}",
                Opt::TextField,
                one_line(&names.join(", "))
            )
        }
        Fault::NoHeader => message!(
            "its first row looks like text or a title; put a header first, or use {} or {}",
            Opt::TextField,
            Opt::Format.set_to("text")
        ),
        Fault::Language(tags) => message!(
            "it has no text in the language that is read; name one of {} with {}",
            one_line(&tags.join(", ")),
            Opt::Language
        ),
        Fault::Io(error) => return Error::unopened(name, &error),
    };
    Error { line, ..Error::in_file(name, problem) }
}
