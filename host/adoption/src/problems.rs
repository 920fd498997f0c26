//! Problems as short lines, although a fleet may have thousands of objects with the same one.

use std::collections::{BTreeMap, BTreeSet};

/// Each problem once, with the objects that have it.
#[derive(Default)]
pub struct Problems(BTreeMap<String, BTreeSet<String>>);

impl Problems {
    pub fn add(&mut self, object: impl ToString, problem: String) {
        self.0.entry(problem).or_default().insert(object.to_string());
    }

    pub fn lines(self) -> Vec<String> {
        self.0.into_iter().map(|(problem, objects)| format!("{}: {problem}", some_of(objects))).collect()
    }
}

/// The first few by name.
pub fn some_of(all: impl IntoIterator<Item = impl ToString>) -> String {
    const NAMED: usize = 3;
    let mut all = all.into_iter();
    let named = Vec::from_iter(all.by_ref().take(NAMED).map(|one| one.to_string())).join(", ");
    match all.count() {
        0 => named,
        others => format!("{named} and {others} more"),
    }
}
