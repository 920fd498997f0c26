//! The overview as text. The findings come last, so that they stay on the screen.

use super::Overview;
use super::fleet::ClusterState;
use super::troubles::{Group, State, Trouble};
use crate::table::table;
use jiff::Timestamp;
use std::collections::BTreeMap;

const MAX_CLUSTERS: usize = 20;
/// For one reason and kind.
const MAX_ROWS: usize = 4;
const MAX_MESSAGE_BYTES: usize = 400;
/// `sha256:` and twelve digits.
const SHORT_DIGEST: usize = 19;

pub fn all(Overview { time, host, plugins, clusters: all_clusters, findings, notes, .. }: &Overview) -> String {
    let (age, yes) = (|since| age(since, *time), |is: bool| if is { "yes" } else { "no" }.to_owned());
    let leases = host.leases.iter().map(|lease| {
        [
            format!("{}/{}", lease.namespace, lease.name),
            yes(lease.is_held),
            lease.holder.clone().unwrap_or_default(),
            age(lease.renewed),
        ]
    });
    let pods = host.pods.iter().map(|pod| {
        let exit = pod.last_exit.as_ref().map(|exit| match pod.last_exit_time {
            Some(time) => format!("{exit}, {} ago", age(Some(time))),
            None => exit.clone(),
        });
        [pod.name.clone(), yes(pod.is_ready), pod.restarts.to_string(), age(pod.created), exit.unwrap_or_default()]
    });
    let plugins = plugins.iter().map(|plugin| {
        let short =
            |digest: &Option<String>| digest.iter().flat_map(|digest| digest.chars().take(SHORT_DIGEST)).collect();
        let (version, file) = (plugin.version.clone().unwrap_or_default(), short(&plugin.file_digest));
        [
            plugin.name.clone(),
            yes(plugin.is_ready),
            version,
            short(&plugin.digest),
            file,
            plugin.clusters.to_string(),
            plugin.machines.to_string(),
        ]
    });
    let titled =
        |title: &str, groups: &[Group]| (!groups.is_empty()).then(|| format!("{title}:\n{}", causes(groups, *time)));
    let parts = [
        table(["LEASE", "HELD", "HOLDER", "RENEWED"], leases),
        table(["POD", "READY", "RESTARTS", "AGE", "LAST EXIT"], pods),
        table(["PLUGIN", "READY", "VERSION", "RUNS", "FILE HERE", "CLUSTERS", "MACHINES"], plugins),
        clusters(all_clusters, *time),
        titled("Paused, or under way", notes).unwrap_or_default(),
        titled("Findings", findings).unwrap_or_else(|| "No findings.\n".to_owned()),
    ];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

/// Of a large fleet, only those that are not simply ready, and of those only the first.
fn clusters(all: &[ClusterState], now: Timestamp) -> String {
    let state = |cluster: &ClusterState| match (cluster.is_deleting, cluster.is_paused, cluster.is_ready) {
        (true, true, _) => "deleting, paused",
        (true, ..) => "deleting",
        (_, true, _) => "paused",
        (.., false) => "not ready",
        _ => "ready",
    };
    let (shown, mut hidden) = (&mut Vec::new(), BTreeMap::<_, usize>::new());
    for cluster in all {
        match all.len() > MAX_CLUSTERS && (state(cluster) == "ready" || shown.len() == MAX_CLUSTERS) {
            true => *hidden.entry(state(cluster)).or_default() += 1,
            false => shown.push(cluster),
        }
    }
    let rows = shown.iter().map(|cluster| {
        let (name, machines) = (
            format!("{}/{}", cluster.namespace, cluster.name),
            format!("{}/{}", cluster.ready_machines, cluster.machines),
        );
        [name, cluster.plugin.clone(), state(cluster).to_owned(), machines, age(cluster.created, now)]
    });
    let hidden = Vec::from_iter(hidden.iter().map(|(state, count)| format!("{count} {state}"))).join(", ");
    let rest = if hidden.is_empty() { hidden } else { format!("Clusters that only -o json lists: {hidden}.\n") };
    table(["CLUSTER", "PLUGIN", "STATE", "MACHINES", "AGE"], rows) + &rest
}

/// A row for each of a group's commonest messages, and one for all its others.
fn causes(groups: &[Group], now: Timestamp) -> String {
    let mut rows = Vec::new();
    for group in groups {
        let mut by_gist = BTreeMap::<_, Vec<_>>::new();
        group.objects.iter().for_each(|trouble| by_gist.entry(trouble.gist()).or_default().push(trouble));
        let mut sets = Vec::from_iter(by_gist.into_values());
        sets.sort_by_key(|set| (std::cmp::Reverse(set.len()), set[0].since));
        let mut others = if sets.len() > MAX_ROWS { sets.split_off(MAX_ROWS - 1).concat() } else { Vec::new() };
        others.sort_by_key(|trouble| trouble.since);
        rows.extend(sets.iter().map(|set| row(set, "", now)));
        rows.extend((!others.is_empty()).then(|| row(&others, "other messages, such as: ", now)));
    }
    table(["STATE", "FOR", "COUNT", "KIND", "OLDEST", "REASON", "MESSAGE"], rows)
}

fn row(set: &[&Trouble], preface: &str, now: Timestamp) -> [String; 7] {
    let Trouble { state, kind, reason, namespace, name, since, message } = set[0];
    let state = match state {
        State::Impaired => "impaired",
        State::Unchecked => "unchecked",
        State::Deleting => "deleting",
        State::NotReady => "not ready",
        State::Paused => "paused",
    };
    let oldest = if namespace.is_empty() { name.clone() } else { format!("{namespace}/{name}") };
    let mut message = Vec::from_iter(message.split_whitespace()).join(" ");
    if message.len() > MAX_MESSAGE_BYTES {
        message.replace_range(message.floor_char_boundary(MAX_MESSAGE_BYTES).., "...");
    }
    [
        state.to_owned(),
        age(*since, now),
        set.len().to_string(),
        kind.clone(),
        oldest,
        reason.clone(),
        format!("{preface}{message}"),
    ]
}

fn age(since: Option<Timestamp>, now: Timestamp) -> String {
    match since.map(|since| now.duration_since(since).as_secs().max(0)) {
        None => String::new(),
        Some(seconds @ ..120) => format!("{seconds}s"),
        Some(seconds @ ..7200) => format!("{}m", seconds / 60),
        Some(seconds @ ..172_800) => format!("{}h", seconds / 3600),
        Some(seconds) => format!("{}d", seconds / 86_400),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::status::troubles::grouped;
    use capwasm_contract::Cause;

    #[test]
    fn a_large_fleets_troubles_take_a_row_for_each_cause_and_no_more_than_a_few_for_a_reason() {
        let trouble = |number: i64| {
            let (reason, message) = match number % 4 {
                0 => ("Failed", format!("cannot reach host{number}.example")),
                1 => ("Rejected", format!("m{number}: 10.0.0.1 refused request 7f{number}a.")),
                _ => ("Rejected", format!("m{number}: 10.0.0.2 refused request 7f{number}a.")),
            };
            let since = Timestamp::from_second(number).ok();
            Trouble {
                since,
                ..Trouble::new(State::NotReady, "Box", &format!("m{number}"), Cause::new(reason, message))
            }
        };
        let text = causes(&grouped((0..10_000).rev().map(trouble).collect()), Timestamp::from_second(11_000).unwrap());
        let lines = Vec::from_iter(text.lines().skip(4).map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
        let expected = [
            "not ready 3h 2497 Box m12 Failed other messages, such as: cannot reach host12.example",
            "not ready 3h 5000 Box m2 Rejected m2: 10.0.0.2 refused request 7f2a.",
            "not ready 3h 2500 Box m1 Rejected m1: 10.0.0.1 refused request 7f1a.",
        ];
        assert_eq!(lines, expected);
    }
}
