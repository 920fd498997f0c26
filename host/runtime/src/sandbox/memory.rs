//! The memory of one call, and of all calls and the compiler together.

use super::{GuestError, cgroup, engine};
use crate::locked;
use capwasm_grant::Limits;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::Instant;

const MIB: usize = 1 << 20;
/// Every call may have this much whatever the others hold, so that a greedy plugin cannot starve a modest one.
const GUARANTEED: usize = 4 * MIB;
/// Left for the host's own caches and buffers.
const MIN_RESERVE: usize = 48 * MIB;
/// How long the total is good for. Asking for it reads files.
const TOTAL_LIFETIME: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(20);

fn budget_within(limit: usize) -> usize {
    limit.saturating_sub((limit / 4).max(MIN_RESERVE))
}

/// The least limit that leaves this budget.
pub(super) fn container_limit_for(budget: usize) -> usize {
    budget + budget.div_ceil(3).max(MIN_RESERVE)
}

pub(super) struct Budget {
    read_total: Box<dyn Fn() -> usize + Send + Sync>,
    /// With when it was read.
    total: Mutex<(usize, Instant)>,
    used: AtomicUsize,
    /// Places in the pool that a call has left, each with some memory still resident.
    idle_places: AtomicUsize,
    /// Whether the compiler waits for calls to end.
    is_awaited: AtomicBool,
}

impl Budget {
    pub fn new(read_total: impl Fn() -> usize + Send + Sync + 'static) -> Arc<Self> {
        let (total, (used, idle_places, is_awaited)) = (Mutex::new((read_total(), Instant::now())), Default::default());
        Arc::new(Self { read_total: Box::new(read_total), total, used, idle_places, is_awaited })
    }

    /// What guests and the compiler may use of the container's memory limit. `root` is that of the file system.
    pub fn of_container(root: &Path) -> Arc<Self> {
        let root = root.to_owned();
        Self::new(move || cgroup::memory_limit(&root).map_or(usize::MAX, budget_within))
    }

    fn total(&self) -> usize {
        let mut total = locked(&self.total);
        if total.1.elapsed() >= TOTAL_LIFETIME {
            *total = ((self.read_total)(), Instant::now());
        }
        total.0
    }

    pub fn free(&self) -> usize {
        self.available().saturating_sub(self.used.load(Relaxed))
    }

    /// What would be free if no call ran.
    pub fn available(&self) -> usize {
        self.total().saturating_sub(self.idle_places.load(Relaxed) * engine::RESIDENT_MEMORY_BYTES)
    }

    pub fn is_nearly_used_up(&self) -> bool {
        self.is_awaited.load(Relaxed) || self.free() < self.total() / 4
    }

    /// Waits until calls have left so much, or all that there is. Meanwhile there is no room for calls that only wait.
    pub async fn await_share(self: &Arc<Self>, bytes: usize) -> Share {
        struct Awaiting<'a>(&'a AtomicBool);
        impl Drop for Awaiting<'_> {
            fn drop(&mut self) {
                self.0.store(false, Relaxed);
            }
        }
        let (mut share, awaiting) = (Share::new(self.clone()), Awaiting(&self.is_awaited));
        while !share.grow(bytes.min(self.available())) {
            awaiting.0.store(true, Relaxed);
            tokio::time::sleep(POLL).await;
        }
        share
    }
}

/// A share of the budget, given back on drop.
pub(super) struct Share {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Share {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn grow(&mut self, bytes: usize) -> bool {
        let fits = |used: &usize| *used <= self.budget.available() || self.bytes + bytes <= GUARANTEED;
        let grown =
            self.budget.used.fetch_update(Relaxed, Relaxed, |used| used.checked_add(bytes).filter(fits)).is_ok();
        self.bytes += if grown { bytes } else { 0 };
        grown
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Sums over all of a component's memories and tables, where wasmtime's own limiter bounds each alone.
pub(super) struct Limiter {
    share: Share,
    limits: Limits,
}

impl Limiter {
    pub fn new(budget: Arc<Budget>, limits: Limits) -> Self {
        let _ = budget.idle_places.fetch_update(Relaxed, Relaxed, |idle| idle.checked_sub(1));
        Self { share: Share::new(budget), limits }
    }

    pub fn bytes(&self) -> usize {
        self.share.bytes
    }

    /// Traps rather than refuses: a refused guest would abort with no word of why.
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        if self.share.bytes.saturating_add(bytes) > self.limits.memory_bytes() {
            return Err(GuestError::Memory(self.limits.memory_mib).into());
        }
        if !self.share.grow(bytes) {
            return Err(GuestError::HostOutOfMemory.into());
        }
        Ok(true)
    }
}

impl Drop for Limiter {
    fn drop(&mut self) {
        self.share.budget.idle_places.fetch_add(1, Relaxed);
    }
}

impl wasmtime::ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        engine::MAX_CORE_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        engine::MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        engine::MAX_MEMORIES as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spent_budget_stops_large_calls_but_not_small_ones_and_comes_back() {
        let budget = Budget::new(|| 10 * MIB);
        let (mut greedy, mut modest) = (Share::new(budget.clone()), Share::new(budget.clone()));
        assert!(greedy.grow(10 * MIB) && !greedy.grow(1));
        assert!(modest.grow(GUARANTEED) && !modest.grow(1));
        drop(greedy);
        assert!(modest.grow(1));
        drop(modest);
        assert_eq!(budget.free(), 10 * MIB);
    }

    #[test]
    fn what_a_burst_leaves_in_the_pool_counts_once() {
        let budget = Budget::new(|| 100 * MIB);
        for calls in [3, 50, 20] {
            drop(Vec::from_iter((0..calls).map(|_| Limiter::new(budget.clone(), Limits::default()))));
        }
        assert_eq!(budget.free(), 100 * MIB - 50 * engine::RESIDENT_MEMORY_BYTES);
    }

    #[test]
    fn a_quarter_of_the_container_is_left_to_the_host() {
        assert_eq!([32, 128, 1024].map(|limit| budget_within(limit * MIB) / MIB), [0, 80, 768]);
        assert_eq!([80, 768].map(|budget| container_limit_for(budget * MIB) / MIB), [128, 1024]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_budget_follows_a_resize_under_either_version_of_cgroups() {
        let (v1, v1_unlimited) = ("5:cpu:/other\n4:memory,hugetlb:/pods/a\n0::/\n", "9223372036854771712");
        for (membership, file, unlimited) in [
            ("0::/\n", "memory.max", "max"),
            ("0::/pods/a\n", "pods/a/memory.max", "max"),
            (v1, "memory/memory.limit_in_bytes", v1_unlimited),
            (v1, "memory/pods/a/memory.limit_in_bytes", v1_unlimited),
        ] {
            let root = tempfile::tempdir().unwrap();
            let write = |path: &str, text: &str| {
                std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
                std::fs::write(root.path().join(path), text).unwrap();
            };
            let resize = async |limit: &str| {
                write(&format!("sys/fs/cgroup/{file}"), &format!("{limit}\n"));
                tokio::time::advance(TOTAL_LIFETIME).await;
            };
            write("proc/self/cgroup", membership);
            resize("536870912").await;
            let mut call = Share::new(Budget::of_container(root.path()));
            assert!(call.grow(384 * MIB) && !call.grow(1), "{file}");
            resize("1073741824").await;
            assert!(call.grow(384 * MIB) && !call.grow(1), "{file}");
            resize(unlimited).await;
            assert!(call.grow(1024 * MIB), "{file}");
            resize("268435456").await;
            assert!(!call.grow(1) && call.budget.free() == 0, "{file}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_compiler_waits_for_calls_to_end_and_meanwhile_no_further_ones_pile_up() {
        let budget = Budget::new(|| 100 * MIB);
        let mut calls = Share::new(budget.clone());
        assert!(calls.grow(50 * MIB) && !budget.is_nearly_used_up());
        let mut share = std::pin::pin!(budget.await_share(60 * MIB));
        assert!(tokio::time::timeout(Duration::from_secs(5), &mut share).await.is_err());
        assert!(budget.is_nearly_used_up());
        drop(calls);
        let _share = share.await;
        assert!(budget.free() == 40 * MIB && !budget.is_nearly_used_up());
    }
}
