//! Documents that are zip files of XML.

pub(crate) mod docx;
pub(crate) mod epub;
pub(crate) mod odt;

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::prose::Prose;
use crate::xml::{self, Element, Role};
use crate::{Error, MAX_UNPACKED, Options, Result};

/// What the zip library holds for each member.
const MEMBER_MEMORY: usize = 512;

struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// With the memory that the file leaves.
    options: Options<'a>,
    unpacked: u64,
}

impl<'a> Package<'a> {
    fn open(bytes: &'a [u8], options: &Options<'a>) -> Result<Self> {
        let members = memchr::memmem::find_iter(bytes, b"PK\x01\x02").count();
        let held = bytes.len() + members * MEMBER_MEMORY;
        options.require(held + held / 4)?;
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(Error::damaged)?;
        Ok(Self { archive, options: Options { memory: options.memory - held, ..*options }, unpacked: 0 })
    }

    fn has(&self, part: &str) -> bool {
        self.archive.index_for_name(part).is_some()
    }

    fn read(
        &mut self,
        part: &str,
        adapter: impl FnOnce(&mut dyn Read, &Options) -> Result<()>,
    ) -> Result<()> {
        let member = self.archive.by_name(part).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Error::Encrypted,
            error => Error::damaged(error).within(part),
        })?;
        let size = member.size();
        self.unpacked = self.unpacked.saturating_add(size);
        if self.unpacked > MAX_UNPACKED {
            return Err(Error::unpacks_too_far());
        }
        // The checksum is compared at the end, which is a byte further if the size is true.
        let mut member = Watched { member: member.take(size + 1), fault: None };
        let outcome = adapter(&mut member, &self.options);
        let fault = member.fault.or((member.member.limit() == 0).then(|| "it is longer than it says".into()));
        fault.map_or(outcome, |fault| Err(Error::damaged(fault))).map_err(|error| error.within(part))
    }

    fn walk(
        &mut self,
        part: &str,
        prose: &mut Prose,
        mut role_of: impl FnMut(&Element) -> Role,
    ) -> Result<()> {
        self.read(part, |text, options| xml::walk(text, options, prose, &mut role_of))
    }

    /// Shows `each` all elements of a part, and reads no text.
    fn scan(&mut self, part: &str, prose: &mut Prose, mut each: impl FnMut(&Element)) -> Result<()> {
        self.walk(part, prose, |element| {
            each(element);
            Role::Container
        })
    }

    /// Takes the title and the author from a part in Dublin Core, if there is one.
    fn read_fields(&mut self, part: &str, prose: &mut Prose) -> Result<()> {
        if !self.has(part) {
            return Ok(());
        }
        self.walk(part, prose, |element| match element.name {
            "title" => Role::Field("title"),
            "initial-creator" | "creator" => Role::Field("author"),
            _ => Role::Container,
        })
    }
}

/// Notes that unpacking failed, which is damage to the document and no failure of the input.
struct Watched<R> {
    member: R,
    fault: Option<String>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.member.read(buffer).inspect_err(|error| self.fault = Some(error.to_string()))
    }
}

/// The member that `target` names, from the member `base`.
fn resolve(base: &str, target: &str) -> String {
    let target = percent_encoding::percent_decode_str(target).decode_utf8_lossy();
    let mut path: Vec<&str> = if target.starts_with('/') { Vec::new() } else { base.split('/').collect() };
    path.pop();
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => _ = path.pop(),
            _ => path.push(step),
        }
    }
    path.join("/")
}
