//! All that differs between operating systems. `unix` and `windows` define the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::Metadata;
use std::path::{MAIN_SEPARATOR, Path};

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

/// What a file is, under whatever name or link it is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    number: u64,
}

/// What one look at a file tells.
pub struct Status {
    pub id: FileId,
    /// Whether it is neither a folder nor a pipe or a device.
    pub is_regular: bool,
    /// Whether it has several names: hard links.
    pub has_other_names: bool,
    pub metadata: Metadata,
}

/// A path as the name of a document: with `/` between its parts, so that an index is the same on any system.
pub fn portable_name(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The memory of the machine, or the limit of this process's control group where that is less, as it is in a
/// container and under Slurm or systemd.
pub(crate) fn usable_memory() -> Option<u64> {
    use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let (mut system, own) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    if cfg!(target_os = "linux") {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    }
    let limits = system.process(own).and_then(|process| process.cgroup_limits());
    Some(limits.map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory()))
}

/// Sets how much freed memory glibc may keep for a task with `task_memory` bytes. Left alone, it keeps
/// buffers of up to 32 MiB, which breaks a small budget; if it keeps none, page faults take an eighth of the
/// time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn limit_freed_memory(task_memory: usize) {
    // SAFETY: these calls take plain integers and lock the allocator themselves.
    unsafe {
        let threshold = (task_memory / 32).clamp(256 << 10, 32 << 20) as i32;
        libc::mallopt(libc::M_MMAP_THRESHOLD, threshold);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * threshold);
        libc::mallopt(libc::M_TOP_PAD, threshold / 4);
        if task_memory < 1 << 30 {
            libc::malloc_trim(0);
        }
    }
}

/// Other allocators have no such setting.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn limit_freed_memory(_task_memory: usize) {}

/// Asks for memory that is about to be filled, and then read at random, to come in large pages. With small ones,
/// most reads would miss the processor's table of pages too.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn prefer_large_pages<T>(memory: &mut [T]) {
    const LARGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(LARGE_PAGE);
    if let Some(len @ LARGE_PAGE..) = size_of_val(memory).checked_sub(skipped) {
        // SAFETY: the range lies within `memory`, and this advice changes no content.
        unsafe { libc::madvise(start.add(skipped).cast(), len - len % LARGE_PAGE, libc::MADV_HUGEPAGE) };
    }
}

/// Other systems decide that themselves.
#[cfg(not(target_os = "linux"))]
pub fn prefer_large_pages<T>(_memory: &mut [T]) {}

/// Starts to load a value into the cache without waiting for it, where the processor has an instruction for that.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    // SAFETY: every x86-64 processor has the instruction, and it never faults, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}
