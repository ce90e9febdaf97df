//! The stage that cuts the corpus into windows, where it is too large to be held.

use std::ops::Range;
use std::sync::Arc;

use mwu_runtime::bytes::Put;
use mwu_runtime::{Job, Result, Sender, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::codes::CommonTokens;
use super::staged::{Previous, WindowFormat, Windows};
use super::streams::Streams;
use super::suffixes::Suffixes;
use super::{Scope, Text};
use crate::{Mask, Snapshot, WordId};

/// Writes the windows of each slice of a shard, stream by stream.
#[derive(Serialize, Deserialize)]
pub(super) struct Staging {
    snapshot: Arc<Snapshot>,
    scope: Scope,
    streams: Arc<Streams>,
    common: Arc<CommonTokens>,
    /// Each with its shard. A shard is one slice, unless a larger budget built it.
    slices: Vec<(usize, Range<u64>)>,
    windows: Windows,
}

mwu_runtime::register!(Staging);
mwu_runtime::shares!(Staging { TEXT = 1 / 2, IDS = 1 / 4, OUTPUT = 1 / 16 });

impl Staging {
    pub fn run(
        job: &Job,
        snapshot: &Arc<Snapshot>,
        scope: &Scope,
        streams: &Arc<Streams>,
        common: &Arc<CommonTokens>,
    ) -> Result<Windows> {
        let most = (2 * job.workspace().share(Self::TEXT) as u64 / Text::size_of_two(snapshot, scope)).max(1);
        let mut slices = Vec::new();
        for (shard, Range { start, end }) in snapshot.shard_ranges().enumerate() {
            let len = (end - start).div_ceil((end - start).div_ceil(most).max(1)).max(1);
            slices
                .extend((start..end).step_by(len as usize).map(|start| (shard, start..end.min(start + len))));
        }
        let sizes: Vec<u64> = slices.iter().map(|(_, slice)| slice.end - slice.start).collect();
        let windows = Windows::new(job.workspace(), slices.len(), 0);
        let staging = Self {
            snapshot: snapshot.clone(),
            scope: scope.clone(),
            streams: streams.clone(),
            common: common.clone(),
            slices,
            windows,
        };
        job.run(&staging, &sizes).map(|_| staging.windows)
    }
}

impl Stage for Staging {
    const STEP: &str = "Partitioning";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, task: usize, workspace: &Workspace) -> Result<()> {
        let Self { snapshot, scope, streams, common, slices, windows } = self;
        let ((shard, slice), format) = (&slices[task], WindowFormat::new(snapshot, scope, common));
        let first = snapshot.shard_ranges().nth(*shard).expect("a shard of the index").start;
        let ranks = Suffixes::ranks(snapshot, *shard, scope, &streams.bounds())?;
        let suffixes = Suffixes::open(snapshot, *shard, first)?;
        let text = Text::read(snapshot, scope, slice.clone(), None)?;
        let mut output: Sender<_, _> = windows.sender(task, Self::OUTPUT, workspace)?;

        for (number, stream) in streams.all().iter().enumerate() {
            workspace.check()?;
            let (branches, first) = (streams.seconds(stream.branches), stream.receivers().start);
            stream.receivers().for_each(|_| _ = output.add_receiver());
            let (mut branch, mut lens, mut previous) = (0, vec![0; branches.len()], Previous::default());
            let mut seconds = branches[0].clone();
            let mut send = |starts: &[u32]| {
                text.prefetch_places(starts);
                for (window, _) in text.windows(starts).filter(|(window, _)| window.word(0) > WordId::RARE) {
                    // Second words ascend, but for merged ones and those at the end of a shard. Any branch may have those
                    // that are none.
                    let second = window.word(1);
                    if !seconds.contains(&second.0) & (second > WordId::RARE) {
                        output.close(first + branch)?;
                        branch = branches.partition_point(|words| words.end <= second.0);
                        (seconds, previous) = (branches[branch].clone(), Previous::default());
                    }
                    lens[branch] += 1;
                    output.send_packed(first + branch, |record| {
                        format.put(window, Mask(0), &mut previous, record)
                    })?;
                }
                Ok(())
            };
            ranks.of(number).try_for_each(|ranks| suffixes.for_each(ranks, slice, &mut send))?;
            output.close(first + branch)?;
            if let Some(receiver) = stream.receiver_of_lens() {
                output.add_receiver();
                output.send_packed(receiver, |record| lens.iter().for_each(|&len| record.put_var(len)))?;
                output.close(receiver)?;
            }
        }
        output.finish()
    }
}
