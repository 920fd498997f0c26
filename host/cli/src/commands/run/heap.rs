//! Gives freed memory back to the system. glibc keeps whatever lies below a live allocation, so a start or a burst of
//! work would otherwise set the process's size for good.

#![expect(unsafe_code)]

use std::ffi::c_int;
use std::time::Duration;

const PERIOD: Duration = Duration::from_secs(5);
const M_TRIM_THRESHOLD: c_int = -1;
const M_MMAP_THRESHOLD: c_int = -3;
const LARGE_BYTES: c_int = 512 << 10;

// SAFETY: these are the functions' signatures. Other threads may be running: both take the allocator's locks, and
// `free` itself changes the thresholds at any time.
unsafe extern "C" {
    safe fn malloc_trim(spare_bytes: usize) -> c_int;
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

pub fn keep_small() {
    // Left alone, both rise with the largest block ever freed. Each thread that has read a plugin's file would then
    // keep that much at the top of its arena, where `malloc_trim` does not reach.
    for threshold in [M_TRIM_THRESHOLD, M_MMAP_THRESHOLD] {
        mallopt(threshold, LARGE_BYTES);
    }
    tokio::spawn(async {
        loop {
            tokio::time::sleep(PERIOD).await;
            malloc_trim(0);
        }
    });
}
