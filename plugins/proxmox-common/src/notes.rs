//! What the provider writes into a VM's description: its mark, and for a fresh clone the UUID that it is to have.

use crate::client::Vm;
use capwasm_sdk::{Mark, Marked, prelude::*};

const MARK: &str = "Made by Cluster API for ";
const SETTING_UP: &str = "Being set up by Cluster API as ";

/// The user's notes may not pass for the provider's.
pub fn check(users: Option<&str>) -> std::result::Result<(), String> {
    let taken = [MARK, SETTING_UP].into_iter().find(|start| users.is_some_and(|text| after(text, start).is_some()));
    taken.map_or(Ok(()), |start| Err(format!("no line may begin with {:?}", start.trim_end())))
}

/// The mark comes last, and so outranks anything in the user's notes.
pub fn description(machine: &Object<impl Resource>, users: Option<&str>) -> String {
    let users = users.map(|text| format!("{}\n\n", text.trim_end())).unwrap_or_default();
    format!("{users}{MARK}{}", Mark::of(machine))
}

pub fn for_fresh_clone(machine: &Object<impl Resource>, uuid: &str) -> String {
    format!("{SETTING_UP}{uuid}\n\n{MARK}{}", Mark::of(machine))
}

pub fn is_fresh_clone(vm: &Vm, uuid: &str) -> bool {
    future_uuid(vm) == Some(uuid)
}

/// The UUID that a fresh clone is to have.
pub fn future_uuid(vm: &Vm) -> Option<&str> {
    after(vm.config.get("description")?, SETTING_UP)
}

pub fn mark(vm: &Vm) -> Option<&str> {
    after(vm.config.get("description")?, MARK)
}

pub fn judge(machine: &Object<impl Resource>, vm: &Vm) -> Marked {
    Mark::of(machine).judge(mark(vm))
}

/// The rest of the last line that begins so. An administrator may have added notes below it.
fn after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text.lines().rev().find_map(|line| line.trim().strip_prefix(start))
}
