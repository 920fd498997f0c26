//! Which ID a new VM should try.

use super::Plugins;
use crate::client::VALID_IDS;
use capwasm_proxmox_common::vm_ids::Ids;
use capwasm_sdk::prelude::*;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const RANGE_ANNOTATION: &str = "vmid.qemu-scheduler/range";
const PATTERN_ANNOTATION: &str = "vmid.qemu-scheduler/regex";

pub enum IdRule {
    Next,
    Range(RangeInclusive<u64>),
    Pattern(Regex),
}

impl IdRule {
    pub fn of(annotations: &BTreeMap<String, String>, plugins: &Plugins) -> Result<Self> {
        let invalid = |key, problem| Stop::permanent("InvalidAnnotation", format!("annotation {key}: {problem}"));
        if let Some(text) = annotations.get(RANGE_ANNOTATION).filter(|_| plugins.is_on("Range")) {
            let problem = || format!("{text:?} is not two IDs from 100 to 999999999 in order, such as 200-299");
            return range(text).map(Self::Range).ok_or_else(|| invalid(RANGE_ANNOTATION, problem()));
        }
        match annotations.get(PATTERN_ANNOTATION).filter(|_| plugins.is_on("Regex")) {
            Some(text) => {
                Regex::new(text).map(Self::Pattern).map_err(|error| invalid(PATTERN_ANNOTATION, error.to_string()))
            }
            None => Ok(Self::Next),
        }
    }

    pub fn choose(&self, ids: &Ids) -> Result<u64> {
        let under = |key| format!(" under annotation {key}");
        match self {
            Self::Range(range) => ids.lowest(Some(range.clone()), |_| true, &under(RANGE_ANNOTATION)),
            Self::Pattern(pattern) => {
                ids.lowest(None, |id| pattern.is_match(&id.to_string()), &under(PATTERN_ANNOTATION))
            }
            Self::Next => ids.lowest(None, |_| true, ""),
        }
    }
}

fn range(text: &str) -> Option<RangeInclusive<u64>> {
    let id = |text: &str| text.trim().parse().ok().filter(|id| VALID_IDS.contains(id));
    let (start, end) = text.split_once('-')?;
    Some(id(start)?..=id(end)?).filter(|range| !range.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// 100 to 102 and 200 are in the lists, and 201 is taken by a guest that is not.
    fn choose(annotations: &[(&str, &str)]) -> Result<u64> {
        let annotations = annotations.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
        IdRule::of(&annotations, &Plugins::default())?.choose(&Ids {
            next: 103,
            used: [100, 101, 102, 200].into(),
            is_free: Box::new(|id| Ok(id != 201)),
        })
    }

    #[test]
    fn a_range_beats_a_pattern_and_either_beats_the_next_id() {
        assert_eq!(choose(&[]), Ok(103));
        assert_eq!(choose(&[(PATTERN_ANNOTATION, "01")]), Ok(301));
        assert_eq!(choose(&[(PATTERN_ANNOTATION, "01"), (RANGE_ANNOTATION, "200-202")]), Ok(202));
    }

    #[test]
    fn a_full_range_and_a_pattern_that_never_matches_are_reported() {
        for annotation in [(RANGE_ANNOTATION, "200-201"), (PATTERN_ANNOTATION, "^x")] {
            assert_eq!(choose(&[annotation]).unwrap_err().reason, "NoFreeVMID");
        }
    }

    #[test]
    fn a_malformed_annotation_is_reported() {
        for text in ["", "200", "300-200", "1-99", "a-b", "200-300-400", "100-1000000000"] {
            assert_eq!(choose(&[(RANGE_ANNOTATION, text)]).unwrap_err().reason, "InvalidAnnotation", "{text}");
        }
        assert_eq!(choose(&[(PATTERN_ANNOTATION, "(")]).unwrap_err().reason, "InvalidAnnotation");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_range_gives_its_lowest_unused_id(
            start in 100..120u64,
            length in 0..10u64,
            used in prop::collection::btree_set(100..130u64, 0..25),
        ) {
            let rule = IdRule::Range(range(&format!("{start}-{}", start + length)).unwrap());
            let lowest = (start..=start + length).find(|id| !used.contains(id));
            prop_assert_eq!(rule.choose(&Ids { next: 999, used, is_free: Box::new(|_| Ok(true)) }).ok(), lowest);
        }
    }
}
