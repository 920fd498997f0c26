//! Which objects a name, path, pattern or ID stands for. vCenter leaves that to its clients.

use super::xml::Ref;
use serde::{Deserialize, Serialize};

const SWITCH: &str = "DistributedVirtualSwitch";

/// What a field names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ObjectType {
    Datacenter,
    Folder,
    ComputeCluster,
    ResourcePool,
    Datastore,
    DatastoreCluster,
    Network,
    VirtualMachine,
}

/// What the user wrote, with the field to blame if it stands for nothing. No value means the default.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub field: &'a str,
    pub value: Option<&'a str>,
}

impl<'a> Name<'a> {
    pub fn new(field: &'a str, value: impl Into<Option<&'a str>>) -> Self {
        Self { field, value: value.into() }
    }

    pub(super) fn text(&self) -> &'a str {
        self.value.unwrap_or_default()
    }
}

impl ObjectType {
    /// The types of its objects. The others are subtypes of the first.
    pub(super) fn kinds(self) -> &'static [&'static str] {
        match self {
            Self::Datacenter => &["Datacenter"],
            Self::Folder => &["Folder"],
            Self::ComputeCluster => &["ClusterComputeResource"],
            Self::ResourcePool => &["ResourcePool", "VirtualApp"],
            Self::Datastore => &["Datastore"],
            Self::DatastoreCluster => &["StoragePod"],
            Self::Network => &["Network", "DistributedVirtualPortgroup", "OpaqueNetwork"],
            Self::VirtualMachine => &["VirtualMachine"],
        }
    }

    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Datacenter => "datacenter",
            Self::Folder => "folder",
            Self::ComputeCluster => "compute cluster",
            Self::ResourcePool => "resource pool",
            Self::Datastore => "datastore",
            Self::DatastoreCluster => "datastore cluster",
            Self::Network => "network",
            Self::VirtualMachine => "VM or template",
        }
    }

    /// The datacenter's folder that holds its objects.
    pub(super) fn home(self) -> &'static str {
        match self {
            Self::Datacenter => "",
            Self::Folder | Self::VirtualMachine => "vm",
            Self::ComputeCluster | Self::ResourcePool => "host",
            Self::Datastore | Self::DatastoreCluster => "datastore",
            Self::Network => "network",
        }
    }

    /// What a path may lead through although it is not the parent, and the property in which that lists the objects.
    pub(super) fn listed_by(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Network => &[(SWITCH, "portgroup"), ("ComputeResource", "network"), ("HostSystem", "network")],
            Self::Datastore => &[("HostSystem", "datastore")],
            Self::VirtualMachine => &[("HostSystem", "vm"), ("VirtualApp", "vm")],
            _ => &[],
        }
    }
}

/// An object and the names that lead to it from the root folder, escaped as vCenter has them.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub object: Ref,
    pub path: Vec<String>,
}

/// The entries that `value` stands for, by the first reading of it that finds any. `home` is the path of the folder
/// for their type, which is where names are searched.
pub fn select<'a>(entries: &'a [Entry], home: &[String], value: &str) -> Vec<&'a Entry> {
    let mut pattern = Vec::new();
    for part in value.split('/').filter(|part| !["", "."].contains(part)) {
        if part == ".." { pattern.truncate(pattern.len().saturating_sub(1)) } else { pattern.push(part) }
    }
    let below = |entry: &Entry, base: &[String]| entry.path.strip_prefix(base).is_some_and(|rest| fits(rest, &pattern));
    let ends_with = |entry: &Entry, pattern: &[&str]| {
        let rest = entry.path.strip_prefix(home).unwrap_or_default();
        rest.len().checked_sub(pattern.len()).is_some_and(|skipped| fits(&rest[skipped..], pattern))
    };
    let (is_absolute, is_name) = (value.starts_with('/'), !value.contains('/') && value != ".");
    let datacenter = &home[..home.len().saturating_sub(1)];
    let readings: [&dyn Fn(&Entry) -> bool; 7] = [
        &|entry| entry.object.id == value || entry.object.to_string() == value,
        &|entry| !is_absolute && !is_name && below(entry, home),
        &|entry| !is_name && below(entry, &[]),
        &|entry| ends_with(entry, &[value]),
        &|entry| !is_absolute && below(entry, datacenter),
        &|entry| !is_absolute && !pattern.is_empty() && ends_with(entry, &pattern),
        // A path whose last name has a slash of its own.
        &|entry| {
            let path: String = entry.path.iter().map(|name| format!("/{}", unescape(name))).collect();
            path == value || !is_name && entry.path.starts_with(datacenter) && path.ends_with(&format!("/{value}"))
        },
    ];
    let matches = readings.into_iter().map(|reading| entries.iter().filter(|entry| reading(entry)).collect::<Vec<_>>());
    let mut found = matches.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    // A name that has pattern characters in it means itself.
    let is_literal = |entry: &&Entry| entry.path.last().map(String::as_str) == pattern.last().copied();
    if found.iter().any(is_literal) {
        found.retain(is_literal);
    }
    found
}

fn fits(path: &[String], pattern: &[&str]) -> bool {
    // Three dots stand for anything below.
    if let [start @ .., "..."] = pattern {
        return path.get(..start.len()).is_some_and(|path| fits(path, start));
    }
    let chars = |text: &str| text.chars().collect::<Vec<_>>();
    path.len() == pattern.len()
        && path.iter().zip(pattern).all(|(name, part)| {
            let plain = unescape(name);
            name == part || plain == *part || part.contains(['*', '?', '[', '\\']) && glob(&chars(part), &chars(&plain))
        })
}

pub fn unescape(name: &str) -> String {
    name.replace("%2f", "/").replace("%2F", "/").replace("%5c", "\\").replace("%5C", "\\").replace("%25", "%")
}

/// Matches `*`, `?`, `[a-z]` and `\*`. Only the last `*` is ever retried, which keeps it quadratic at worst.
fn glob(mut pattern: &[char], mut name: &[char]) -> bool {
    let mut retry: Option<(&[char], &[char])> = None;
    loop {
        if let ['*', rest @ ..] = pattern {
            (pattern, retry) = (rest, Some((rest, name)));
        } else if let Some(rest) = name.first().and_then(|&first| after_match(pattern, first)) {
            (pattern, name) = (rest, &name[1..]);
        } else if pattern.is_empty() && name.is_empty() {
            return true;
        } else if let Some((after_star, [_, later @ ..])) = retry {
            (pattern, name, retry) = (after_star, later, Some((after_star, later)));
        } else {
            return false;
        }
    }
}

/// The rest of the pattern, if its first item matches the character.
fn after_match(pattern: &[char], character: char) -> Option<&[char]> {
    match pattern {
        ['[', rest @ ..] => {
            let (class, after) = rest.split_at(rest.iter().position(|&c| c == ']')?);
            let (class, wanted) = class.strip_prefix(&['^']).map_or((class, true), |class| (class, false));
            let in_range = class.windows(3).any(|range| range[1] == '-' && (range[0]..=range[2]).contains(&character));
            let is_member = in_range || character != '-' && class.contains(&character);
            (is_member == wanted).then_some(&after[1..])
        }
        ['\\', escaped, rest @ ..] => (*escaped == character).then_some(rest),
        [first, rest @ ..] if *first == '?' || *first == character => Some(rest),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn split(path: &str) -> Vec<String> {
        path.split('/').map(str::to_owned).collect()
    }

    fn ids(paths: &[&str], home: &str, value: &str) -> String {
        let entry =
            |(index, path): (usize, &&str)| Entry { object: Ref::new("T", &format!("t-{index}")), path: split(path) };
        let entries: Vec<_> = paths.iter().enumerate().map(entry).collect();
        select(&entries, &split(home), value).iter().map(|entry| &entry.object.id[2..]).collect()
    }

    #[test]
    fn pools_are_found_by_id_path_pattern_or_name() {
        let pools =
            ["dc/host/a/Resources", "dc/host/a/Resources/k8s", "dc/host/f/b/Resources", "other/host/c/Resources"];
        for (value, expected) in [
            ("t-1", "1"),
            ("T:t-3", "3"),
            ("/other/host/c/Resources", "3"),
            ("dc/host/a/Resources/", "0"),
            ("a/Resources/k8s", "1"),
            ("./a/Resources", "0"),
            ("host/a/Resources", "0"),
            ("b/Resources", "2"),
            ("*/Resources", "0"),
            ("/*/host/[a-c]/Resources", "03"),
            ("k8s", "1"),
            ("Resources", "02"),
            ("c/Resources", ""),
            ("/k8s", ""),
        ] {
            assert_eq!(ids(&pools, "dc/host", value), expected, "{value}");
        }
    }

    #[test]
    fn the_vm_folder_itself_can_be_named() {
        for value in ["vm", ".", "/dc/vm", "dc/vm"] {
            assert_eq!(ids(&["dc/vm", "dc/vm/a"], "dc/vm", value), "0", "{value}");
        }
    }

    #[test]
    fn odd_characters_in_a_name_stand_for_themselves() {
        let networks = ["dc/network/10.0.0.0%2f24", "dc/network/100%25 <ü&>", "dc/network/[a]", "dc/network/a"];
        for (value, expected) in [
            ("10.0.0.0/24", "0"),
            ("10.0.0.0%2f24", "0"),
            ("/dc/network/10.0.0.0/24", "0"),
            ("network/10.0.0.0/24", "0"),
            ("24", ""),
            ("100% <ü&>", "1"),
            ("[a]", "2"),
        ] {
            assert_eq!(ids(&networks, "dc/network", value), expected, "{value}");
        }
    }

    fn glob_by_definition(pattern: &[char], name: &[char]) -> bool {
        match pattern {
            [] => name.is_empty(),
            ['*', rest @ ..] => (0..=name.len()).any(|skipped| glob_by_definition(rest, &name[skipped..])),
            [first, rest @ ..] => {
                name.first().is_some_and(|c| *first == '?' || c == first) && glob_by_definition(rest, &name[1..])
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_pattern_matches_as_its_definition_says(pattern in "[ab*?]{0,6}", name in "[ab]{0,6}") {
            let (pattern, name): (Vec<_>, Vec<_>) = (pattern.chars().collect(), name.chars().collect());
            prop_assert_eq!(glob(&pattern, &name), glob_by_definition(&pattern, &name));
        }
    }
}
