//! The review page.

use mwu_runtime::{Opt, message};
use mwu_values::counted;

use crate::{Destination, Error, Index, Message, ReportOptions, Result, Sources, Target};

impl Destination {
    /// As [`open`](Self::open), for a review page. It refuses a name that promises a list.
    pub fn for_page(target: &Target, sources: &Sources) -> Result<Self> {
        let extension =
            target.path().and_then(|path| path.extension()).unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some(list @ ("csv" | "tsv" | "jsonl" | "json" | "tbx" | "xlsx")) => Err(Error::usage(format!(
                "report writes a web page, not .{list}; name it .html, or use `extract` for a list"
            ))),
            _ => Self::open(target, sources),
        }
    }
}

impl Index {
    /// Writes one HTML file in which to accept and reject units, and returns its summary for a user.
    ///
    /// It runs an extraction, and then reads every occurrence of each unit on the page.
    ///
    /// ```
    /// use mwu::{Destination, Target};
    ///
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let index = mwu::Index::temporary([corpus], folder.path(), &Default::default(), &Default::default())?;
    /// let page = folder.path().join("review.html");
    /// index.report(&Default::default(), Destination::for_page(&Target::file(&page), index.sources())?)?;
    /// assert!(std::fs::read_to_string(page).unwrap().contains("wind farm"));
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn report(&self, options: &ReportOptions, mut destination: Destination) -> Result<Vec<Message>> {
        let summary = mwu_report::write(&self.core, options, |bytes| destination.put(bytes))?;
        let (mut notes, listed, found) = (summary.notes, summary.listed, counted(summary.total, "unit"));
        notes.push(match listed < summary.total {
            true => message!("Found {found}. The page lists the first {listed}; {} changes that.", Opt::Top),
            false => message!("Found {found}."),
        });
        notes.extend(
            destination.file().map(|file| message!("Wrote {}. Open it in a browser.", file.display())),
        );
        destination.finish().map(|()| notes)
    }
}
