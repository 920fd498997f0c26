//! What the deployment of an OVF package writes into the notes of what it makes.
//!
//! A deployment can set neither an instance UUID nor the advanced configuration. So both the mark and that UUID go
//! into the notes, and count from there until one reconfiguration has put them in their places. A digest stands in for
//! the bootstrap data in the same way.

use super::ownership::MARK_KEY;
use super::{bootstrap, disks, record};
use crate::api::VSphereVM;
use crate::client::{Listed, Vm};
use capwasm_sdk::{Bootstrap, Mark, jiff::Timestamp, prelude::*};
use std::collections::BTreeMap;

/// In the notes from the start, and with the same value in the advanced configuration once the VM is finished.
pub const TOKEN_KEY: &str = "capwasm.deployment";
const BOOTSTRAP_KEY: &str = "capwasm.bootstrap";
const TIME_KEY: &str = "capwasm.requested";

/// The entries that [`mark_on`] needs.
pub const MARKING_KEYS: [&str; 2] = [MARK_KEY, TOKEN_KEY];

pub struct Notes<'a> {
    mark: &'a str,
    /// The instance UUID that the VM is to get.
    pub token: &'a str,
    digest: Option<&'a str>,
    pub requested: Option<Timestamp>,
}

impl<'a> Notes<'a> {
    /// Other lines, such as those that backup programs add, do no harm.
    pub fn parse(text: &'a str) -> Option<Self> {
        let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        Some(Self {
            mark: value(MARK_KEY)?,
            token: value(TOKEN_KEY)?,
            digest: value(BOOTSTRAP_KEY),
            requested: value(TIME_KEY).and_then(|time| time.parse().ok()),
        })
    }

    fn of_unfinished(text: &'a str, extra_config: &BTreeMap<String, String>) -> Option<Self> {
        Self::parse(text).filter(|notes| extra_config.get(TOKEN_KEY).is_none_or(|token| token != notes.token))
    }

    pub fn have_mark_of(&self, object: &Object<VSphereVM>) -> bool {
        self.mark == Mark::of(object).as_str()
    }

    pub fn are_for(&self, data: &Bootstrap) -> bool {
        self.digest == Some(&digest(self.token, data))
    }
}

pub fn write(object: &Object<VSphereVM>, data: &Bootstrap) -> String {
    let (mark, token, now) = (Mark::of(object), record::instance_uuids(object)[0], system::now());
    format!("{MARK_KEY}={mark}\n{TOKEN_KEY}={token}\n{BOOTSTRAP_KEY}={}\n{TIME_KEY}={now:.0}", digest(token, data))
}

/// A digest of the bootstrap data. It is salted with the token, so that it does not show which VMs have the same data.
fn digest(token: &str, data: &Bootstrap) -> String {
    let entries = bootstrap::extra_config(data);
    cache::key(&Vec::from_iter(entries.iter().map(|(_, value)| value.as_str()).chain([token])))
}

/// Gives a VM that is not finished the mark and instance UUID that its notes promise.
pub fn recognize(mut vm: Vm) -> Vm {
    if let Some(notes) = Notes::of_unfinished(&vm.notes, &vm.extra_config) {
        // A package that was exported from a node brings that node's entries.
        vm.extra_config.remove(disks::SLOTS_KEY);
        vm.extra_config.insert(MARK_KEY.to_owned(), notes.mark.to_owned());
        (vm.instance_uuid, vm.is_unfinished) = (notes.token.to_owned(), true);
    }
    vm
}

/// The mark that counts, from the notes or from the advanced configuration.
pub fn mark_on(listed: &Listed) -> Option<&str> {
    let promised = Notes::of_unfinished(&listed.notes, &listed.extra_config).map(|notes| notes.mark);
    promised.or(listed.extra_config.get(MARK_KEY).map(String::as_str))
}
