//! The locks that a plugin's calls take. A *loser* is an object that asked for a lock and did not get it. A release
//! wakes only one, since waking all would cost a pass each for every turn of the lock.

use capwasm_contract::ObjectKey;
use std::collections::{BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};

/// The digest of a lock's name.
pub(crate) type LockName = [u8; 32];

/// When a woken loser no longer wants the lock, the others probably do not either, so their number doubles each time.
const WOKEN_FOR_AN_UNUSED_TURN: usize = 2;

#[derive(Default)]
struct Lock {
    is_held: bool,
    losers: BTreeSet<ObjectKey>,
    last_woken: Option<ObjectKey>,
}

impl Lock {
    /// In a circle, so that one who keeps losing does not keep the others out.
    fn next_loser(&mut self) -> Option<ObjectKey> {
        let after_last =
            self.last_woken.as_ref().and_then(|last| self.losers.range((Excluded(last), Unbounded)).next());
        let next = after_last.or(self.losers.first())?.clone();
        self.last_woken = self.losers.take(&next);
        Some(next)
    }
}

#[derive(Default)]
pub(crate) struct Locks {
    /// Those that are held or waited for.
    locks: HashMap<LockName, Lock>,
    /// The locks for which an object was woken, and which it has not asked for since.
    turns: HashMap<ObjectKey, BTreeSet<LockName>>,
}

impl Locks {
    pub fn try_lock(&mut self, name: LockName, subject: &ObjectKey) -> bool {
        if let Some(turns) = self.turns.get_mut(subject) {
            turns.remove(&name);
        }
        let lock = self.locks.entry(name).or_default();
        let was_held = std::mem::replace(&mut lock.is_held, true);
        if was_held {
            lock.losers.insert(subject.clone());
        } else {
            lock.losers.remove(subject);
        }
        !was_held
    }

    /// Releases what a pass held, hands on the turns that it did not use, and returns the objects to wake.
    pub fn end_pass(&mut self, subject: &ObjectKey, held: BTreeSet<LockName>) -> Vec<ObjectKey> {
        let (unused, mut woken) = (self.turns.remove(subject).unwrap_or_default(), Vec::new());
        for name in held {
            self.locks.entry(name).or_default().is_held = false;
            self.hand_on(name, 1, &mut woken);
        }
        unused.into_iter().for_each(|name| self.hand_on(name, WOKEN_FOR_AN_UNUSED_TURN, &mut woken));
        woken
    }

    /// The length of the longest queue that an object is in.
    pub fn rivals(&self, subject: &ObjectKey) -> usize {
        let queues = self.locks.values().map(|lock| &lock.losers).filter(|losers| losers.contains(subject));
        queues.map(|losers| losers.len() - 1).max().unwrap_or(0)
    }

    fn hand_on(&mut self, name: LockName, count: usize, woken: &mut Vec<ObjectKey>) {
        let Some(lock) = self.locks.get_mut(&name).filter(|lock| !lock.is_held) else { return };
        for loser in std::iter::from_fn(|| lock.next_loser()).take(count) {
            self.turns.entry(loser.clone()).or_default().insert(name);
            woken.push(loser);
        }
        if lock.losers.is_empty() {
            self.locks.remove(&name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shared::subject;
    use proptest::{prelude::*, test_runner::RngSeed};
    use std::collections::BTreeMap;

    const NAME: LockName = [1; 32];

    fn contended(losers: &[&str]) -> Locks {
        let mut locks = Locks::default();
        assert!(locks.try_lock(NAME, &subject("holder")) && locks.try_lock([2; 32], &subject("other")));
        losers.iter().for_each(|loser| assert!(!locks.try_lock(NAME, &subject(loser))));
        locks
    }

    #[test]
    fn each_release_wakes_one_loser_and_one_who_loses_again_goes_last() {
        let mut locks = contended(&["a", "b", "c"]);
        assert_eq!(locks.rivals(&subject("a")), 2);
        assert_eq!(locks.end_pass(&subject("holder"), [NAME].into()), [subject("a")]);
        assert!(locks.try_lock(NAME, &subject("newcomer")) && !locks.try_lock(NAME, &subject("a")));
        assert_eq!(locks.end_pass(&subject("a"), [].into()), []);
        let mut holder = subject("newcomer");
        for next in ["b", "c", "a"].map(subject) {
            assert_eq!(locks.end_pass(&holder, [NAME].into()), std::slice::from_ref(&next));
            assert!(locks.try_lock(NAME, &next));
            holder = next;
        }
    }

    #[test]
    fn an_unused_turn_wakes_two() {
        let mut locks = contended(&["a", "b", "c", "d"]);
        locks.end_pass(&subject("holder"), [NAME].into());
        assert_eq!(locks.end_pass(&subject("a"), [].into()), ["b", "c"].map(subject));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_lock_has_two_holders_and_no_loser_is_forgotten(steps in prop::collection::vec((0..6u8, 0..4u8), 0..100)) {
            let mut locks = Locks::default();
            let (mut running, mut due) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
            for (who, step) in steps {
                let (who, name) = (subject(&who.to_string()), [step; 32]);
                if !running.contains_key(&who) {
                    due.remove(&who);
                    running.entry(who).or_default();
                } else if step == 3 {
                    due.extend(locks.end_pass(&who, running.remove(&who).unwrap()));
                } else if !running[&who].contains(&name) {
                    let is_free = running.values().all(|held| !held.contains(&name));
                    prop_assert_eq!(locks.try_lock(name, &who), is_free);
                    running.get_mut(&who).unwrap().extend(is_free.then_some(name));
                }
            }
            running.into_iter().for_each(|(who, held)| due.extend(locks.end_pass(&who, held)));
            while let Some(who) = due.pop_first() {
                due.extend(locks.end_pass(&who, BTreeSet::new()));
            }
            prop_assert!(locks.locks.is_empty() && locks.turns.is_empty());
        }
    }
}
