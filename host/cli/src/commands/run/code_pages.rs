//! Unmaps the pages of this program's file once a burst of work is over. Much of its code runs only at the start or
//! for a new plugin, and would stay resident for good. What is needed again comes back from the page cache.

#![expect(unsafe_code)]

use rustix::time::{ClockId, clock_gettime};
use std::ffi::{c_int, c_void};
use std::{ops::Range, time::Duration};

const PERIOD: Duration = Duration::from_secs(5);
/// Processor time in a period. Renewing the Lease takes far less.
const BUSY: Duration = Duration::from_millis(50);
const MADV_DONTNEED: c_int = 4;

// SAFETY: this is the function's signature.
unsafe extern "C" {
    fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
}

pub fn release_after_work() {
    tokio::spawn(async {
        let (mut before, mut was_busy) = (Duration::ZERO, true);
        loop {
            tokio::time::sleep(PERIOD).await;
            let used = Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
            let is_busy = used.saturating_sub(std::mem::replace(&mut before, used)) > BUSY;
            if std::mem::replace(&mut was_busy, is_busy) && !is_busy {
                release();
            }
        }
    });
}

fn release() {
    let Ok(maps) = std::fs::read_to_string("/proc/self/maps") else { return };
    for range in unchanged_pages(&maps, release as fn() as usize) {
        // SAFETY: the range is this program's own code or constants. It is never unmapped or written, so the kernel
        // brings the same bytes back from the file.
        unsafe { madvise(std::ptr::without_provenance_mut(range.start), range.len(), MADV_DONTNEED) };
    }
}

/// The mapping that holds `code`, and the read-only one that begins the same file. Later read-only ones are left alone,
/// since the loader has written addresses into them.
fn unchanged_pages(maps: &str, code: usize) -> Vec<Range<usize>> {
    fn parse(line: &str) -> Option<(Range<usize>, [&str; 4])> {
        let mut fields = line.split_whitespace();
        let (start, end) = fields.next()?.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        Some((range, [fields.next()?, fields.next()?, fields.next()?, fields.next()?]))
    }
    let mut previous = None;
    for (range, [rights, offset, device, inode]) in maps.lines().filter_map(parse) {
        if range.contains(&code) && rights == "r-xp" && inode != "0" {
            let head = previous.filter(|(_, fields)| *fields == ["r--p", "00000000", device, inode]);
            return head.map(|(range, _)| range).into_iter().chain([range]).collect();
        }
        previous = Some((range, [rights, offset, device, inode]));
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_and_constants_are_released_and_the_program_goes_on() {
        let maps = "1000-2000 r--p 00000000 08:01 7 /capwasm\n2000-5000 r-xp 00001000 08:01 7 /capwasm\n\
                    5000-6000 r--p 00004000 08:01 7 /capwasm\n7000-8000 r-xp 00000000 00:00 0\n";
        assert_eq!(unchanged_pages(maps, 0x3000), [0x1000..0x2000, 0x2000..0x5000]);
        release();
        assert!(unchanged_pages(maps, 0x7000).is_empty());
    }
}
