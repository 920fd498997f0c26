//! Removes files from a node. They are found by name on every storage, since the choice of one may have changed.

use crate::client::{Client, Task, Volume};
use capwasm_sdk::{prelude::*, tasks::Tracker};

const REMOVING: &str = "RemovingFiles";

/// Removes files with these types of content from a node, and waits until they have gone. Returns the others.
pub fn remove(
    client: &Client,
    node: &str,
    contents: &[&str],
    is_doomed: impl Fn(&Volume) -> bool,
) -> Result<Vec<Volume>> {
    // Asked first, because a download's file appears only when it ends.
    let downloads = if contents.contains(&"import") { client.downloads(node)? } else { Vec::new() };
    let mut running = downloads.into_iter().filter(Task::is_running);
    if running.any(|task| is_doomed(&Volume { id: task.subject, size: 0 })) {
        return Err(Stop::waiting(REMOVING, format!("an image is still being downloaded on {node}")).after_seconds(3));
    }
    let (doomed, others): (Vec<_>, Vec<_>) = list(client, node, contents)?.into_iter().partition(is_doomed);
    doomed.iter().try_for_each(|volume| remove_one(client, node, volume)).map(|()| others)
}

/// A node's files with these types of content.
pub fn list(client: &Client, node: &str, contents: &[&str]) -> Result<Vec<Volume>> {
    let mut volumes = Vec::new();
    for storage in client.node_storages(node)? {
        for content in contents.iter().filter(|content| storage.holds(content)) {
            volumes.extend(client.volumes(node, &storage.id, Some(content))?);
        }
    }
    Ok(volumes)
}

/// A machine and its cluster may both be removing the file, so the task is tracked in the cache and not on either.
fn remove_one(client: &Client, node: &str, volume: &Volume) -> Result<()> {
    let step = format!("removing {} from {node}", volume.id);
    Tracker::cached(&cache::key(&[client.base_url(), &step]), |tracker| {
        tracker.follow(|task| client.progress(&task.id))?;
        tracker.await_turn(&step)?;
        match client.remove_volume(node, volume)? {
            Some(task) => Err(tracker.started(REMOVING, &step, task.into())),
            None => Ok(()),
        }
    })
}
