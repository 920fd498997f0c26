//! Finds a free ID for a new VM.

use crate::client::{Client, VALID_IDS};
use capwasm_sdk::prelude::*;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// These two keep a search within one call's processor time and its number of requests.
const MAX_IDS_SCANNED: u64 = 100_000;
const MAX_IDS_PROBED: usize = 500;

/// What is known of an installation's IDs.
pub struct Ids<'a> {
    /// The lowest that is free.
    pub next: u64,
    pub used: BTreeSet<u64>,
    pub is_free: Box<dyn Fn(u64) -> Result<bool> + 'a>,
}

impl<'a> Ids<'a> {
    /// Other machines have been `promised` theirs. A clone claims its ID only some time after the request.
    pub fn survey(client: &'a Client, promised: impl Iterator<Item = u64>) -> Result<Self> {
        let used = client.guests()?.iter().map(|guest| guest.id).chain(promised).collect();
        Ok(Self { next: client.next_id()?, used, is_free: Box::new(|id| client.is_id_free(id)) })
    }

    /// The lowest wanted ID that is not known to be used, and that Proxmox confirms to be free. Without a range, the
    /// search begins at the next ID. `rule` ends the sentence that says that there is none.
    pub fn lowest(
        &self,
        range: Option<RangeInclusive<u64>>,
        is_wanted: impl Fn(&u64) -> bool,
        rule: &str,
    ) -> Result<u64> {
        let ids = range.unwrap_or(self.next..=self.next.saturating_add(MAX_IDS_SCANNED).min(*VALID_IDS.end()));
        for id in ids.clone().filter(|id| !self.used.contains(id)).filter(is_wanted).take(MAX_IDS_PROBED) {
            if id == self.next || (self.is_free)(id)? {
                return Ok(id);
            }
        }
        Err(Stop::transient("NoFreeVMID", format!("found no free VM ID from {} to {}{rule}", ids.start(), ids.end())))
    }
}
