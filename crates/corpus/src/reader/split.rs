//! A reader on a cluster: the driver divides the inputs, and each executor reads its share.

use std::io::Read;
use std::ops::Range;

use mwu_runtime::Resources;

use super::{Next, Open, Reader, Setup, Supply, tapped};
use crate::documents::DocumentSource;
use crate::formats::Dialect;
use crate::split::{FileRange, Split};
use crate::{Error, ReadOptions, Result};

/// Where a file may be cut.
enum Cuts {
    Sentences(Dialect),
    /// At these bytes.
    RowGroups(Vec<u64>),
}

impl Reader {
    /// Reads one of the results of [`split`](Self::split).
    pub fn of_split(split: Split, options: ReadOptions, setup: Setup, resources: &Resources) -> Result<Self> {
        Ok(Self { ranges: split.0.into_iter(), ..Self::with(Vec::new(), options, setup, resources)? })
    }

    /// Instead of reading the inputs, divides them into splits of about `size` bytes, whose blocks parse into
    /// the same tokens. A file is cut only between sentences, and only if it is not compressed and each of its lines
    /// stands alone. Parquet is cut between row groups.
    pub fn split<E: From<Error>>(
        &mut self,
        size: u64,
        mut each: impl FnMut(Split) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut split, mut filled) = (Split::default(), 0);
        while let Some(found) = self.next_file()? {
            let found = match found {
                Next::File(found) => found,
                Next::Stream(input) => return Err(unshared(&input.name()).into()),
            };
            let name = mwu_runtime::os::portable_name(&found.path);
            let len = found.size().ok_or_else(|| unshared(&name))?;
            let path = std::path::absolute(&found.path).unwrap_or(found.path);
            let mut rest = FileRange { name, path, bytes: 0..len, len, is_named: found.is_named };
            let mut divisible = None;
            if len > size || self.precedent.is_none() {
                // The task that gets the file will count it.
                let (survey, shortfalls) = (self.survey.clone(), self.converter.shortfalls().clone());
                let open =
                    self.open(rest.name.clone(), rest.open_at(0)?, Some(rest.path.clone()), rest.is_named)?;
                (self.survey, *self.converter.shortfalls()) = (survey, shortfalls);
                divisible = open.and_then(|open| self.cuts(&open));
            }
            while !rest.bytes.is_empty() {
                let left = rest.bytes.end - rest.bytes.start;
                if filled > 0 && (filled + left > size + size / 4 || !rest.is_whole()) {
                    each(std::mem::take(&mut split))?;
                    filled = 0;
                }
                let range = match &divisible {
                    Some(Cuts::Sentences(dialect)) if left > size + size / 4 => {
                        rest.split_off_front(size, dialect)?
                    }
                    Some(Cuts::RowGroups(starts)) if left > size + size / 4 => {
                        let later = starts.iter().copied().filter(|&start| start >= rest.bytes.start + size);
                        rest.split_off_before(later.min().unwrap_or(len))
                    }
                    _ => FileRange { bytes: std::mem::take(&mut rest.bytes), ..rest.clone() },
                };
                // Opening a file costs about as much as reading a few thousand bytes.
                filled += (range.bytes.end - range.bytes.start).max(size.min(4096));
                split.0.push(range);
            }
        }
        each(split)
    }

    fn cuts(&self, open: &Open) -> Option<Cuts> {
        match (&open.supply, &open.origin.dialect) {
            (_, Dialect::Text | Dialect::Pku) => None,
            (Supply::Text(source), dialect) if source.can_restart() => Some(Cuts::Sentences(dialect.clone())),
            // The task that gets a damaged file reports it.
            (Supply::Document(DocumentSource { unread: Some(unread), .. }), _) => {
                let file = std::fs::File::open(&unread.table.as_ref()?.path).ok()?;
                mwu_documents::row_group_starts(file, self.memory as usize).ok().map(Cuts::RowGroups)
            }
            _ => None,
        }
    }

    /// The format of a range is that of the start of its file.
    pub(super) fn open_range(&mut self, range: &FileRange) -> Result<Option<Open>> {
        let key = self.key(&range.name, &range.path, range.len);
        let (bytes, mut tap) = tapped(key, 0, range.open_at(0)?);
        let Some(mut open) =
            self.open(range.name.clone(), bytes, Some(range.path.clone()), range.is_named)?
        else {
            return Ok(None);
        };
        let source = match &mut open.supply {
            _ if range.is_whole() => None,
            Supply::Text(source) => Some(source),
            Supply::Document(DocumentSource { unread: Some(unread), .. }) => {
                unread.table.iter_mut().for_each(|table| table.bytes = range.bytes.clone());
                Some(&mut unread.source)
            }
            _ => None,
        };
        if let Some(source) = source {
            let Range { start, end } = range.bytes;
            let bytes;
            (bytes, tap) = tapped(key, start, Box::new(range.open_at(start)?.take(end - start)));
            source.restart(bytes);
            (open.seams.starts_input, open.is_last) = (start == 0, end == range.len);
        }
        Ok(Some(Open { tap, ..open }))
    }
}

fn unshared(name: &str) -> Error {
    Error::in_file(
        name,
        "executors cannot read a pipe or a stream; save it as files on the shared file system",
    )
}
