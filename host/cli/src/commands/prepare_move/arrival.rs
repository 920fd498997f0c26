//! Whether the grants and Secrets that the target will have can serve what arrives.

use super::copying::Transfer;
use super::survey::Moving;
use crate::management::Management;
use anyhow::Result;
use capwasm_adoption::coverage::{self, Side};
use capwasm_adoption::sharing::Fleet;
use capwasm_contract::{ObjectExt, ObjectKey, items, names, secret_value};
use capwasm_descriptor::Descriptor;
use capwasm_grant::{Endpoint, Endpoints, GrantSpec, Target, readable_secrets};
use capwasm_operator::provider_crd;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

type Objects = BTreeMap<ObjectKey, Value>;

pub async fn obstacles(target: &Management, moving: &[Moving], transfers: &[Transfer<'_>]) -> Result<Vec<String>> {
    let here = Objects::from_iter(transfers.iter().map(|one| (one.original.key(), one.original.clone())));
    let mut there = Objects::from_iter(transfers.iter().map(|one| (one.original.key(), one.outcome())));
    let namespaces = Vec::from_iter(there.values().filter(|object| object.kind() == "Namespace").cloned());
    let (unknown, mut obstacles) = (Descriptor::default(), Vec::new());
    for Moving { plugin, grant, objects } in moving {
        let key = ObjectKey::new(provider_crd::api_kind().group_kind(), "", plugin);
        let coming = match GrantSpec::of(&there[&key]) {
            Ok(coming) => coming,
            Err(cause) => {
                obstacles.push(format!("the target's {key} is unusable: {}", cause.message));
                continue;
            }
        };
        // Another grant may find its Secrets in another namespace.
        for (namespace, name) in
            BTreeSet::from_iter(objects.iter().flat_map(|one| readable_secrets(&coming.secrets, one)))
        {
            if secret_in(&there, &namespace, &name).is_none() {
                there.extend(target.get(&names::secret(), &namespace, &name).await?.map(|found| (found.key(), found)));
            }
        }
        let secret_here = |namespace: &str, name: &str| secret_in(&here, namespace, name);
        let secret_there = |namespace: &str, name: &str| secret_in(&there, namespace, name);
        let all = || Vec::from_iter(objects);
        let working = Side { fleet: Fleet { plugin: &unknown, objects: all(), secret: &secret_here }, grant };
        let coming = Side { fleet: Fleet { plugin: &unknown, objects: all(), secret: &secret_there }, grant: &coming };
        // What the source's grant itself lacks is no reason to stay.
        let servers = servers(grant, objects, &here);
        let known = coverage::gaps(
            &working,
            &working,
            &servers,
            &Vec::from_iter(here.values().filter(|one| one.kind() == "Namespace").cloned()),
        );
        let gaps =
            coverage::gaps(&working, &coming, &servers, &namespaces).into_iter().filter(|gap| !known.contains(gap));
        obstacles.extend(gaps.map(|gap| format!("{key} on the target cannot serve {gap}")));
    }
    Ok(obstacles)
}

fn secret_in<'a>(objects: &'a Objects, namespace: &str, name: &str) -> Option<&'a Value> {
    objects.get(&ObjectKey::new(names::secret().group_kind(), namespace, name))
}

/// The servers of the source's grant that these objects or their Secrets name, each with the grant's entry for it.
/// If they name none, the plugin has an address of its own, which may be any of the grant's.
fn servers<'a>(grant: &GrantSpec, objects: &'a [Value], secrets: &Objects) -> Vec<(&'a Value, Endpoint)> {
    let (Ok(routes), mut servers) = (Endpoints::new(&grant.endpoints), Vec::new()) else { return Vec::new() };
    let is_exact = |entry: &Endpoint| !entry.host.contains(['*', '/']);
    let users = Vec::from_iter(objects.iter().filter(|object| !object.namespace().is_empty()));
    for &object in &users {
        let mut texts = Vec::new();
        collect_texts("", &object["spec"], &mut texts);
        for secret in
            readable_secrets(&grant.secrets, object).iter().filter_map(|(home, name)| secret_in(secrets, home, name))
        {
            let keys = secret["data"].as_object().into_iter().flat_map(|data| data.keys());
            texts.extend(
                keys.filter_map(|key| Some((key.as_str(), String::from_utf8(secret_value(secret, key)?).ok()?))),
            );
        }
        for (field, text) in &texts {
            let url = match text.trim() {
                url if url.contains("://") => url.to_owned(),
                address if address.parse::<std::net::Ipv6Addr>().is_ok() => format!("https://[{address}]"),
                host => format!("https://{host}"),
            };
            let (Ok(target), Ok(named)) = (Target::parse(&url), Endpoint::for_url(&url)) else { continue };
            // A pattern may admit any word, and a word from a Secret must not be shown.
            let is_server = text.contains("://") || *field == "server";
            let route = routes.routes(&target, &[]).into_iter().find(|route| is_server || is_exact(&route.endpoint));
            servers.extend(route.map(|route| (object, Endpoint { host: named.host, ..route.endpoint.clone() })));
        }
    }
    if let Some(&first) = users.first().filter(|_| servers.is_empty()) {
        servers.extend(grant.endpoints.iter().filter(|entry| is_exact(entry)).map(|entry| (first, entry.clone())));
    }
    servers
}

/// Each text, with the name of its field.
fn collect_texts<'a>(field: &'a str, value: &'a Value, texts: &mut Vec<(&'a str, String)>) {
    match value {
        Value::String(text) => texts.push((field, text.clone())),
        Value::Object(fields) => fields.iter().for_each(|(name, inner)| collect_texts(name, inner, texts)),
        other => items(other).iter().for_each(|item| collect_texts(field, item, texts)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_fleet_needs_the_granted_servers_that_it_names_or_else_all() {
        let hosts = |granted: &[&str], spec: Value| {
            let endpoints = granted.iter().map(|host| Endpoint { host: (*host).to_owned(), ..Endpoint::default() });
            let grant = GrantSpec { endpoints: endpoints.collect(), ..GrantSpec::default() };
            let objects = [json!({"metadata": {"namespace": "n"}, "spec": spec})];
            Vec::from_iter(servers(&grant, &objects, &Objects::new()).into_iter().map(|(_, server)| server.host))
        };
        assert_eq!(hosts(&["a.example", "b.example"], json!({"clouds": [{"at": "b.example"}]})), ["b.example"]);
        assert_eq!(hosts(&["*"], json!({"server": "a.example", "template": "ubuntu"})), ["a.example"]);
        assert_eq!(
            hosts(&["*.example"], json!({"api": "https://a.example/v1", "image": "https://b.test"})),
            ["a.example"]
        );
        assert_eq!(hosts(&["a.example", "b.example"], json!({"zone": "north"})), ["a.example", "b.example"]);
    }
}
