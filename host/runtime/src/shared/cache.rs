use jiff::{SignedDuration, Timestamp};
use std::collections::HashMap;

/// What the map itself spends on an entry, roughly.
const ENTRY_OVERHEAD: usize = 96;
/// Without sweeps, the entries of machines that are long gone would stay until the cache is full.
const SWEEP_INTERVAL: SignedDuration = SignedDuration::from_mins(1);

#[derive(Default)]
pub(crate) struct Cache {
    entries: HashMap<String, (Timestamp, Vec<u8>)>,
    bytes: usize,
    next_sweep: Timestamp,
}

fn size(key: &str, value: &[u8]) -> usize {
    key.len() + value.len() + ENTRY_OVERHEAD
}

impl Cache {
    pub fn get(&self, key: &str, now: Timestamp) -> Option<Vec<u8>> {
        self.entries.get(key).filter(|(expiry, _)| now < *expiry).map(|(_, value)| value.clone())
    }

    /// Makes room by dropping the entries that expire first. A value larger than the cache is not kept.
    pub fn set(&mut self, key: String, value: Vec<u8>, seconds: u32, now: Timestamp, capacity: usize) {
        self.remove(&key);
        self.sweep(now);
        let needed = size(&key, &value);
        if needed > capacity {
            return;
        }
        if self.bytes + needed > capacity {
            let mut by_expiry: Vec<_> = self.entries.iter().map(|(key, (expiry, _))| (*expiry, key.clone())).collect();
            by_expiry.sort();
            for (expiry, key) in by_expiry {
                if expiry <= now || self.bytes + needed > capacity {
                    self.remove(&key);
                }
            }
        }
        self.bytes += needed;
        self.entries.insert(key, (now + SignedDuration::from_secs(seconds.into()), value));
    }

    pub fn remove(&mut self, key: &str) {
        if let Some((_, value)) = self.entries.remove(key) {
            self.bytes -= size(key, &value);
        }
    }

    fn sweep(&mut self, now: Timestamp) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL;
            let expired = self.entries.extract_if(|_, (expiry, _)| *expiry <= now);
            self.bytes -= expired.map(|(key, (_, value))| size(&key, &value)).sum::<usize>();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shared::at;

    #[test]
    fn entries_expire_and_the_soonest_to_expire_makes_room() {
        let (mut cache, capacity) = (Cache::default(), 2 * size("a", b"1"));
        for (key, seconds) in [("a", 30), ("b", 10), ("c", 20)] {
            cache.set(key.into(), b"1".into(), seconds, at(0), capacity);
        }
        cache.set("huge".into(), vec![0; capacity], 99, at(0), capacity);
        let present = |second| ["a", "b", "c", "huge"].map(|key| cache.get(key, at(second)).is_some());
        assert_eq!(present(0), [true, false, true, false]);
        assert_eq!(present(20), [true, false, false, false]);
    }

    #[test]
    fn expired_entries_do_not_pile_up_in_a_cache_that_has_room() {
        let mut cache = Cache::default();
        cache.set("lasting".into(), b"1".into(), 9999, at(0), usize::MAX);
        for second in 0..=600 {
            cache.set(format!("job {second:03}"), b"1".into(), 10, at(second), usize::MAX);
        }
        assert_eq!(cache.get("lasting", at(600)), Some(b"1".into()));
        assert_eq!(cache.bytes, size("lasting", b"1") + 10 * size("job 600", b"1"));
        assert_eq!(cache.entries.len(), 11);
    }
}
