//! The one memory figure, and its division among workers.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cluster::Cluster;
use crate::{Error, Progress, Result, Share};

/// The smallest budget.
pub const MIN_MEMORY: u64 = 64 << 20;
/// Code, of which the system may map 13 MiB, and stacks, the manifest, the plans of the stages and the allocator's slack.
const PROCESS_MEMORY: u64 = 20 << 20;
/// With less than this each, fewer workers run.
const MIN_TASK_MEMORY: u64 = 22 << 20;
/// Offsets into a task's buffers are 32 bits wide.
const MAX_TASK_MEMORY: u64 = 4 << 30;

/// Beside a pool, a task keeps this much and a quarter of the rest. The largest chunk of ngrams needs it.
const AMPLE_TASK_MEMORY: u64 = 192 << 20;
/// Beside a pool, no task has more. Below a gigabyte, what the pool frees goes back to the system at each stage.
const MAX_POOLED_TASK_MEMORY: u64 = 1000 << 20;

/// How a job spends the bytes for data.
pub(crate) struct Division {
    pub workers: usize,
    /// The bytes that each worker may hold.
    pub task: usize,
    /// The bytes in which records may wait between stages.
    pub pool: usize,
}

/// What a command may use. None of it changes a result.
#[derive(Clone)]
pub struct Resources {
    /// The bound on resident memory, in bytes.
    pub memory: u64,
    /// The most threads that work at once.
    pub threads: usize,
    /// Where scratch files go, instead of beside the index.
    pub temp_dir: Option<PathBuf>,
    /// Hears of progress, and may stop the work.
    pub progress: Option<Arc<dyn Progress>>,
    /// Runs the stages instead of threads. `memory` then bounds each of its tasks, and this process too.
    pub cluster: Option<Arc<dyn Cluster>>,
    /// Replaces each task's share of the budget, and the pool. Tests force tiny shards and partitions with it.
    pub task_memory: Option<usize>,
}

impl Default for Resources {
    /// All cores, and a quarter of the memory that the machine or the process's control group allows.
    fn default() -> Self {
        Self {
            memory: (crate::os::usable_memory().unwrap_or(0) / 4).max(MIN_MEMORY),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            temp_dir: None,
            progress: None,
            cluster: None,
            task_memory: None,
        }
    }
}

impl Resources {
    /// One thread with `bytes` for data: what a task lends to a library that it calls.
    pub fn for_data(bytes: u64) -> Self {
        Self {
            memory: PROCESS_MEMORY + bytes,
            threads: 1,
            temp_dir: None,
            progress: None,
            cluster: None,
            task_memory: None,
        }
    }

    /// The bytes that are left for data.
    pub fn data_memory(&self) -> u64 {
        self.memory.saturating_sub(PROCESS_MEMORY)
    }

    /// The same resources, with only a share of the bytes for data.
    pub fn share(&self, share: Share) -> Self {
        Self { memory: PROCESS_MEMORY + share.of(self.data_memory() as usize) as u64, ..self.clone() }
    }

    /// Executors cannot read this process's memory, so a cluster never has a pool.
    pub(crate) fn divide(&self, wants_pool: bool) -> Division {
        let threads = if self.cluster.is_some() { 1 } else { self.threads as u64 };
        let workers = (self.data_memory() / MIN_TASK_MEMORY).min(threads).max(1);
        let (even, has_pool) = (self.data_memory() / workers, wants_pool && self.cluster.is_none());
        let task = match even.checked_sub(AMPLE_TASK_MEMORY) {
            Some(spare) if has_pool => (AMPLE_TASK_MEMORY + spare / 4).min(MAX_POOLED_TASK_MEMORY),
            _ => even.min(MAX_TASK_MEMORY),
        };
        let pool = self.task_memory.unwrap_or(((even - task) * workers) as usize);
        Division {
            workers: workers as usize,
            task: self.task_memory.unwrap_or(task as usize),
            pool: if has_pool { pool } else { 0 },
        }
    }
}

/// Reads a budget such as `256M`, `4G` or `1.5GiB`. The units are powers of 1024.
///
/// ```
/// assert_eq!(mwu_runtime::parse_size("1.5g").unwrap(), 3 << 29);
/// assert!(mwu_runtime::parse_size("63M").is_err());
/// ```
pub fn parse_size(text: &str) -> Result<u64> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let unit = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == unit);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) => match (number * 1024f64.powi(power as i32)) as u64 {
            bytes if bytes >= MIN_MEMORY => Ok(bytes),
            _ => Err(Error::usage("the least memory is 64M")),
        },
        _ => Err(Error::usage("write a size such as 256M or 4G")),
    }
}

/// Writes a number of bytes for people.
pub fn format_size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) as usize {
        0 => format!("{bytes} B"),
        power => {
            format!(
                "{:.1} {}iB",
                bytes as f64 / (1u64 << (10 * power)) as f64,
                ["K", "M", "G", "T"][power - 1]
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_is_nothing_of_a_tight_budget_and_most_of_a_large_one() {
        for (megabytes, percent) in [(64, 0..1), (256, 0..1), (2048, 51..100), (65_536, 90..100)] {
            let resources = Resources { memory: megabytes << 20, threads: 2, ..Resources::for_data(0) };
            let (data, Division { workers, task, pool }) =
                (resources.data_memory() as usize, resources.divide(true));
            assert!(workers * task + pool <= data && percent.contains(&(100 * pool / data)), "{megabytes}");
            let without = resources.divide(false);
            assert_eq!((without.task, without.pool), ((data / 2).min(4 << 30), 0));
        }
    }
}
