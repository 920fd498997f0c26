//! Tells a lost race, which the next pass wins, from an object that stays missing or in the way.

use crate::locked;
use capwasm_contract::ObjectKey;
use std::collections::HashMap;
use std::sync::Mutex;

/// After so many passes in a row, the trouble is not a race. With backoff, they take some eight seconds.
const PASSES_TO_LAST: u32 = 5;

/// For each object, how many passes in a row have ended that way.
#[derive(Default)]
pub(crate) struct Streaks(Mutex<HashMap<ObjectKey, u32>>);

impl Streaks {
    /// Notes how a pass ended, and returns whether the trouble has lasted.
    pub fn note(&self, object: &ObjectKey, is_troubled: bool) -> bool {
        let mut streaks = locked(&self.0);
        if !is_troubled {
            streaks.remove(object);
            return false;
        }
        let passes = streaks.entry(object.clone()).or_default();
        *passes = passes.saturating_add(1);
        *passes >= PASSES_TO_LAST
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trouble_lasts_from_the_fifth_pass_in_a_row_of_one_object() {
        let (streaks, key) = (Streaks::default(), |name| ObjectKey::new("Thing".into(), "n", name));
        assert_eq!([(); 6].map(|()| streaks.note(&key("a"), true)), [false, false, false, false, true, true]);
        assert!(!streaks.note(&key("b"), true));
        assert!(!streaks.note(&key("a"), false) && !streaks.note(&key("a"), true));
    }
}
