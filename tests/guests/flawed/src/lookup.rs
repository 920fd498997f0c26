//! Which of the cloud's items are a machine's.

use crate::cloud::{Cloud, Item};
use crate::{flaws::has, machine::MachinePass};
use capwasm_sdk::{Mark, prelude::*};

pub fn tag(pass: &MachinePass) -> String {
    if has(pass, "finds-by-uid") { pass.object.metadata.uid.clone() } else { Mark::of(&pass.object).to_string() }
}

pub fn provider_id(server: &Item) -> String {
    format!("toy:///{}", server.id)
}

fn is_named_by_id(pass: &MachinePass, item: &Item) -> bool {
    pass.object.provider_id() == Some(&provider_id(item))
}

fn is_own(pass: &MachinePass, item: &Item) -> bool {
    let (token, is_namesake) = (pass.object.creation_token(), item.name == pass.object.name());
    let is_proven = is_named_by_id(pass, item) || token == Some(&item.note) || has(pass, "finds-by-mark-alone");
    (item.tag == tag(pass) && is_proven)
        || (has(pass, "deletes-what-is-not-its-own") && pass.object.is_deleting())
        || (has(pass, "finds-by-name") && is_namesake)
        || (has(pass, "trusts-provider-id") && is_named_by_id(pass, item))
        || (has(pass, "falls-back-on-name") && is_namesake && token.is_none() && pass.object.provider_id().is_some())
}

/// What a collection holds for a machine.
pub enum Found {
    Own(Item),
    /// An item with its mark or ID that it cannot show to be its own.
    Doubtful(Stop),
    Nothing,
}

pub fn find(pass: &MachinePass, cloud: &Cloud, collection: &str) -> Result<Found> {
    let items = match cloud.list(collection) {
        Err(_) if has(pass, "reads-error-as-absence") => Vec::new(),
        Err(stop) if has(pass, "reads-empty-object-as-absence") && stop.message.contains("type: map") => Vec::new(),
        listed => listed?,
    };
    let (own, others): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| is_own(pass, item));
    let doubtful = others.iter().find(|item| item.tag == tag(pass) || is_named_by_id(pass, item));
    let doubt =
        doubtful.map(|item| Found::Doubtful(Stop::not_owned(&item.id, "nothing shows that this object made it")));
    Ok(own.into_iter().next().map(Found::Own).or(doubt).unwrap_or(Found::Nothing))
}
