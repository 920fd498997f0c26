//! Which object goes next. Changes go before resyncs, and no object runs twice at once. [`Slots`] says who may start.

use super::slots::{Key, Slots, Urgency, Usage};
use capwasm_contract::{ObjectKey, retry_delay};
use capwasm_runtime::Next;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// One turn in this many goes to a resync, so that a stream of changes cannot put them off for ever.
const RESYNC_TURN: u64 = 8;

#[derive(Clone, Copy)]
enum State {
    Ready(Urgency, u64),
    /// The urgency of the running pass, and that of the next one if it was asked for meanwhile.
    Running(Urgency, Option<Urgency>),
    Sleeping(Instant, Urgency),
}

struct Item {
    state: State,
    failures: u32,
    /// How often a rewording has brought its pass forward, since the last real change or resync.
    nudges: u32,
}

#[derive(Default)]
struct Lane {
    /// By urgency and kind, in order of arrival.
    ready: [BTreeMap<String, BTreeMap<u64, Key>>; 2],
    usage: Usage,
    last_turn: u64,
}

impl Lane {
    fn of(&mut self, key: &ObjectKey, urgency: Urgency) -> &mut BTreeMap<u64, Key> {
        self.ready[urgency as usize].entry(key.kind.kind.to_lowercase()).or_default()
    }

    fn len(&self) -> usize {
        self.ready.iter().flat_map(BTreeMap::values).map(BTreeMap::len).sum()
    }
}

pub struct Queue {
    sync_period: Duration,
    /// For the kinds that have a limit, in lower case: how many more may start.
    room: BTreeMap<String, usize>,
    pub slots: Slots,
    items: HashMap<Key, Item>,
    /// The namespaces that have an object ready or running.
    lanes: BTreeMap<String, Lane>,
    timers: BTreeSet<(Instant, Key)>,
    ready: usize,
    arrivals: u64,
    turns: u64,
    spread: RandomState,
}

impl Queue {
    pub fn new(sync_period: Duration, limits: BTreeMap<String, usize>) -> Self {
        Self {
            sync_period,
            room: limits,
            slots: Slots::default(),
            items: HashMap::new(),
            lanes: BTreeMap::new(),
            timers: BTreeSet::new(),
            ready: 0,
            arrivals: 0,
            turns: 0,
            spread: RandomState::new(),
        }
    }

    /// How many objects are due and have not started.
    pub fn ready(&self) -> usize {
        self.ready
    }

    pub fn push(&mut self, key: &ObjectKey, urgency: Urgency) {
        self.make_ready(key, urgency, 0);
    }

    /// Something that the object read has been reworded. An owner that copies its helper's error wakes that helper in
    /// turn, so this never shortens a backoff, and waits ever longer itself.
    pub fn nudge(&mut self, key: &Key, now: Instant) {
        match self.items.get_mut(key) {
            Some(Item { state: State::Sleeping(until, urgency), failures: 0, nudges }) => {
                let due = now + retry_delay(*nudges + 1);
                if due < *until {
                    self.timers.remove(&(*until, key.clone()));
                    self.timers.insert((due, key.clone()));
                    (*until, *urgency, *nudges) = (due, Urgency::Prompt, *nudges + 1);
                }
            }
            Some(_) => {}
            None => self.push(key, Urgency::Prompt),
        }
    }

    fn make_ready(&mut self, key: &ObjectKey, urgency: Urgency, nudges: u32) {
        let key = self.items.get_key_value(key).map_or_else(|| Arc::new(key.clone()), |(key, _)| key.clone());
        let (state, failures) = self.items.get(&key).map_or((None, 0), |item| (Some(item.state), item.failures));
        let lane = self.lanes.entry(key.namespace.clone()).or_default();
        match state {
            Some(State::Ready(queued, _)) if queued <= urgency => return,
            Some(State::Ready(queued, arrival)) => {
                lane.of(&key, queued).remove(&arrival);
                self.ready -= 1;
            }
            Some(State::Sleeping(until, _)) => drop(self.timers.remove(&(until, key.clone()))),
            Some(State::Running(own, again)) => {
                let state = State::Running(own, Some(again.map_or(urgency, |again| again.min(urgency))));
                self.items.insert(key, Item { state, failures, nudges });
                return;
            }
            None => {}
        }
        self.arrivals += 1;
        self.ready += 1;
        lane.of(&key, urgency).insert(self.arrivals, key.clone());
        self.items.insert(key, Item { state: State::Ready(urgency, self.arrivals), failures, nudges });
    }

    /// Makes ready whatever has become due, and returns when the next object will.
    pub fn wake_due(&mut self, now: Instant) -> Option<Instant> {
        while let Some((_, key)) = self.timers.first().filter(|(due, _)| *due <= now).cloned() {
            self.timers.pop_first();
            if let Some(&Item { state: State::Sleeping(_, urgency), nudges, .. }) = self.items.get(&key) {
                self.make_ready(&key, urgency, if urgency == Urgency::Resync { 0 } else { nudges });
            }
        }
        self.timers.first().map(|(due, _)| *due)
    }

    /// The next object, from the namespace that has the fewest running. It must be given back to [`Self::finish`].
    pub fn start(&mut self) -> Option<Key> {
        let turn = self.turns + 1;
        let mut order = [Urgency::Prompt, Urgency::Resync];
        if turn.is_multiple_of(RESYNC_TURN) {
            order.reverse();
        }
        let (key, urgency) = order.into_iter().find_map(|urgency| Some((self.first(urgency)?.clone(), urgency)))?;
        let lane = self.lanes.get_mut(&key.namespace)?;
        lane.of(&key, urgency).pop_first();
        lane.last_turn = turn;
        self.slots.take(&key, &mut lane.usage, urgency);
        self.turns = turn;
        self.ready -= 1;
        self.room.entry(key.kind.kind.to_lowercase()).and_modify(|room| *room -= 1);
        self.items.get_mut(&key)?.state = State::Running(urgency, None);
        Some(key)
    }

    fn first(&self, urgency: Urgency) -> Option<&Key> {
        let has_room = self.slots.room(urgency, self.lanes.values().map(|lane| &lane.usage))?;
        let candidates = self.lanes.values().filter(|lane| has_room(&lane.usage)).flat_map(|lane| {
            let kinds = lane.ready[urgency as usize].iter().filter(|(kind, _)| self.room.get(*kind) != Some(&0));
            let firsts = kinds.filter_map(|(_, ready)| ready.first_key_value());
            firsts.map(|(arrival, key)| ((lane.usage.running(), lane.last_turn, arrival), key))
        });
        candidates.min_by_key(|(rank, _)| *rank).map(|(_, key)| key)
    }

    /// A running pass is waiting for a slow endpoint.
    pub fn stalled(&mut self, key: &ObjectKey) {
        if let Some(lane) = self.lanes.get_mut(&key.namespace) {
            self.slots.stall(key, &mut lane.usage);
        }
    }

    /// A running pass has had quick answers to all its requests.
    pub fn was_quick(&mut self, key: &ObjectKey) {
        self.lanes.get_mut(&key.namespace).into_iter().for_each(|lane| lane.usage.is_quick = true);
    }

    pub fn finish(&mut self, key: &Key, next: Next, now: Instant) {
        let Some(Item { state: State::Running(own, again), failures, nudges }) = self.items.remove(key) else { return };
        self.room.entry(key.kind.kind.to_lowercase()).and_modify(|room| *room += 1);
        if let Some(lane) = self.lanes.get_mut(&key.namespace) {
            self.slots.give_back(key, &mut lane.usage, own);
            if lane.usage.running() == 0 && lane.len() == 0 {
                self.lanes.remove(&key.namespace);
            }
        }
        let failures = if next == Next::Backoff { failures.saturating_add(1) } else { 0 };
        if let Some((delay, urgency)) = self.delay(key, own, next, failures) {
            self.timers.insert((now + delay, key.clone()));
            self.items.insert(key.clone(), Item { state: State::Sleeping(now + delay, urgency), failures, nudges });
        }
        if let Some(urgency) = again {
            self.push(key, urgency);
        }
    }

    fn delay(&self, key: &Key, last: Urgency, next: Next, failures: u32) -> Option<(Duration, Urgency)> {
        // Up to a tenth early, so that objects which started together do not stay together.
        let resync = self.sync_period.mul_f64(1.0 - (self.spread.hash_one(key) % 1000) as f64 / 10_000.0);
        let (asked, urgency) = match next {
            Next::Gone => return None,
            Next::Idle => (Duration::MAX, Urgency::Resync),
            Next::After(delay) => (delay, Urgency::Prompt),
            Next::Backoff => (retry_delay(failures), last),
        };
        Some(if asked <= resync { (asked, urgency) } else { (resync, Urgency::Resync) })
    }
}

#[cfg(test)]
mod tests;
