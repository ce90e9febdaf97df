//! A reader on a cluster: the driver divides the inputs, and each executor reads its share.

use std::io::Read;
use std::ops::Range;

use super::{Next, Open, Reader, Supply};
use crate::formats::Dialect;
use crate::splits::{Part, Split};
use crate::{Error, ReadOptions, Result};

impl Reader {
    /// Reads one of the results of [`split`](Self::split).
    pub fn of_split(split: Split, options: ReadOptions, budget: u64) -> Result<Self> {
        Ok(Self { parts: split.0.into_iter(), ..Self::new(Vec::new(), options, budget)? })
    }

    /// Instead of reading the inputs, divides them into splits of about `size` bytes, whose blocks parse into
    /// the same tokens. A file is cut only if it is not compressed and each of its lines stands alone.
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
            let mut rest = Part { name, path, bytes: 0..len, len, is_named: found.is_named };
            let mut is_divisible = false;
            if len > size || self.model.is_none() {
                // The task that gets the file will count it.
                let survey = self.survey.clone();
                let open = self.open(rest.name.clone(), rest.open_at(0)?, rest.is_named)?;
                self.survey = survey;
                is_divisible = open.is_some_and(|open| {
                    matches!(&open.supply, Supply::Text(source) if source.can_restart())
                        && !matches!(open.origin.dialect, Dialect::Text(_) | Dialect::Pku)
                });
            }
            while !rest.bytes.is_empty() {
                let left = rest.bytes.end - rest.bytes.start;
                if filled > 0 && (filled + left > size + size / 4 || !rest.is_whole()) {
                    each(std::mem::take(&mut split))?;
                    filled = 0;
                }
                let part =
                    rest.split_off_front(if is_divisible && left > size + size / 4 { size } else { left })?;
                // Opening a file costs about as much as reading a few thousand bytes.
                filled += (part.bytes.end - part.bytes.start).max(size.min(4096));
                split.0.push(part);
            }
        }
        each(split)
    }

    /// The format of a part is that of the start of its file.
    pub(super) fn open_part(&mut self, part: &Part) -> Result<Option<Open>> {
        let Some(mut open) = self.open(part.name.clone(), part.open_at(0)?, part.is_named)? else {
            return Ok(None);
        };
        if let Supply::Text(source) = &mut open.supply
            && !part.is_whole()
        {
            let Range { start, end } = part.bytes;
            source.restart(Box::new(part.open_at(start)?.take(end - start)));
            (open.is_started, open.is_last) = (start > 0, end == part.len);
        }
        Ok(Some(open))
    }
}

fn unshared(name: &str) -> Error {
    Error::in_file(
        name,
        "executors cannot read a pipe or a stream; save it as files on the shared file system",
    )
}
