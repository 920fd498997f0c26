//! How wasmtime is set up.

use wasmtime::{Config, Enabled, Engine, InstanceAllocationStrategy, PoolingAllocationConfig};

/// What one call's component may consist of.
pub(super) const MAX_CORE_INSTANCES: u32 = 200;
pub(super) const MAX_TABLES: u32 = 32;
/// Each reserves gigabytes of address space.
pub(super) const MAX_MEMORIES: u32 = 4;
/// How many calls may run at once, over all plugins.
pub(super) const MAX_CALLS: u32 = 1000;
/// As many as the default `memoryMiB` allows.
const MAX_TABLE_ELEMENTS: usize = 16 << 20;
/// So much of what a call has written is wiped and kept for the next, which is cheaper than having the kernel supply it anew.
pub(super) const RESIDENT_MEMORY_BYTES: usize = 384 << 10;
const RESIDENT_TABLE_BYTES: usize = 16 << 10;
/// A place that has been used stays resident, so a plugin takes over another's idle place before it takes a new one.
const WARM_SLOTS: u32 = 1;

fn config() -> wasmtime::Result<Config> {
    let mut config = Config::new();
    config.epoch_interruption(true).generate_address_map(false).wasm_backtrace_max_frames(None);
    config.native_unwind_info(false);
    // Naming the target leaves this processor's extensions unused, so that code compiled into an image runs on any node.
    if cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))) {
        config.target(&format!("{}-unknown-linux-gnu", std::env::consts::ARCH))?;
    }
    Ok(config)
}

pub(super) fn for_compiling() -> wasmtime::Result<Engine> {
    Engine::new(&config()?)
}

/// Instances come from a pool, which puts each one's memory back to the plugin's initial image before it is used again.
pub(super) fn for_running() -> wasmtime::Result<Engine> {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(MAX_CALLS).total_stacks(MAX_CALLS).total_memories(MAX_CALLS);
    pool.total_core_instances(MAX_CALLS * MAX_CORE_INSTANCES).total_tables(4 * MAX_CALLS);
    pool.max_memories_per_module(MAX_MEMORIES).max_tables_per_module(MAX_TABLES).table_elements(MAX_TABLE_ELEMENTS);
    // These two reserve nothing, and would only refuse large plugins.
    pool.max_component_instance_size(1 << 30).max_core_instance_size(1 << 30);
    pool.linear_memory_keep_resident(RESIDENT_MEMORY_BYTES).table_keep_resident(RESIDENT_TABLE_BYTES);
    pool.max_unused_warm_slots(WARM_SLOTS).pagemap_scan(Enabled::Auto);
    // The pool reserves terabytes of address space, which some kernels and limits do not allow.
    Engine::new(config()?.allocation_strategy(InstanceAllocationStrategy::Pooling(pool))).or_else(|error| {
        tracing::info!("each call to a plugin maps its own memory, since there is no room for a pool: {error:#}");
        for_compiling()
    })
}
