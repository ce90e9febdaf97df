//! Sends every window of the corpus to the stream of its first word.

use std::sync::Arc;

use mwu_runtime::{Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Scope;
use super::context::ContextWriter;
use super::routes::{Router, Routes};
use super::window::{PackedField, WindowLayout, Windows};
use crate::scan::MARGIN;
use crate::{Snapshot, WordId};

/// The bytes that each position of a block takes while it is routed, at most.
const POSITION_MEMORY: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) struct Shuffle {
    pub snapshot: Arc<Snapshot>,
    pub scope: Scope,
    pub layout: WindowLayout,
    pub routes: Routes,
    pub windows: Windows,
}

mwu_runtime::register!(Shuffle);
mwu_runtime::shares!(Shuffle { BLOCK = 1 / 4, OUTPUT = 1 / 3 });

impl Stage for Shuffle {
    const STEP: &str = "Partitioning";
    const UNIT: &str = "tokens";
    /// The number of windows that went to each branch.
    type Report = Vec<u64>;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Vec<u64>> {
        let Self { snapshot, scope, layout, routes, windows } = self;
        let word_scan = snapshot.scan_words(shard, scope.min_freq, scope.keep_punctuation)?;
        let tag_scan =
            snapshot.is_tagged().then(|| snapshot.scan_tags(shard, scope.keep_punctuation)).transpose()?;
        // Small frames would make the reads of a large corpus seek; a small one is in the page cache.
        let buffers = workspace.share(Self::OUTPUT).min(snapshot.size(true) as usize / 4 + (4 << 20));
        let mut output = windows.sender_within(shard, buffers, workspace)?;
        let mut branch_lens = vec![0; routes.streams() - routes.bounds.len()];
        // The stream of a divided word serves only that word alone, and the ngrams with a gap after it.
        let divided_window = if scope.second_slots().span() > 2 { scope.window() as u8 } else { 1 };
        let (mut words, mut tags) = (Vec::new(), Vec::new());
        let (mut packed_words, mut packed_tags) = (PackedField::default(), PackedField::default());
        let (window, router, mut starts) = (scope.window(), Router::new(routes), Vec::new());
        let context = |size| ContextWriter::new(snapshot, shard, *layout, size, scope.keep_punctuation);
        let mut contexts = scope.stretch_size.map(context).transpose()?;
        for block in word_scan.blocks((workspace.share(Self::BLOCK) / POSITION_MEMORY).min(1 << 16)) {
            workspace.check()?;
            word_scan.read(&block, &mut words)?;
            packed_words.fill(layout.word, words.iter().map(|word| word.0));
            if let Some(scan) = &tag_scan {
                scan.read(&block, &mut tags)?;
                packed_tags.fill(layout.tag, tags.iter().map(|tag| tag.0.into()));
            }
            if let Some(contexts) = &mut contexts {
                contexts.read(&block, &words)?;
            }
            // The words that start a window, and its length, are found without a branch.
            starts.resize(words.len(), (0, 0, 0));
            let (mut first, mut len) = (words.len(), 0);
            for (start, &word) in words.iter().enumerate().skip(MARGIN).rev() {
                len = window.min(len + 1) * usize::from(word != WordId::NONE);
                starts[first - 1] = (start as u32, len as u8, 0);
                first -= usize::from((word > WordId::RARE) & (start < MARGIN + block.len()));
            }
            for (start, _, stream) in &mut starts[first..] {
                *stream = router.route(words[*start as usize]);
            }
            // Each stream gets its windows in the order of the corpus, since no branch is a stream of first words.
            for at in (first..starts.len()).take_while(|_| !routes.divided.is_empty()) {
                let (start, len, stream) = starts[at];
                let Some(divided) = router.divided[stream as usize] else { continue };
                starts[at].1 = len.min(divided_window);
                let second = words[start as usize + 1];
                if second > WordId::RARE {
                    let branch = divided.branch(second);
                    branch_lens[branch - routes.bounds.len()] += 1;
                    starts.push((start, len, branch as u32));
                }
            }
            for &(start, len, stream) in &starts[first..] {
                let (start, len) = (start as usize, len.into());
                output.send_packed(stream as usize, |record| {
                    record.push(len as u8);
                    packed_words.copy(start, len, record);
                    packed_tags.copy(start, len, record);
                    if let Some(contexts) = &contexts {
                        let tag = tags.get(start - 1).copied().unwrap_or_default();
                        contexts.put(start, len, (words[start - 1], tag), record);
                    }
                })?;
            }
        }
        output.finish().map(|()| branch_lens)
    }
}
