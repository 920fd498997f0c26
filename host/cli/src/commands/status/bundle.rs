//! One JSON file with all that somebody else would ask for. Each object, Event and line of a log is on a line of its own.

use super::fleet::{Fleet, REQUESTS_AT_ONCE};
use super::masking::Masking;
use super::{Overview, host};
use crate::management::Management;
use crate::progress;
use anyhow::{Context, Result};
use capwasm_contract::{Object, ObjectExt, Selector, names, text};
use capwasm_descriptor::{ApiKind, Verb};
use capwasm_grant::{GrantSpec, readable_secrets};
use capwasm_runtime::ObjectStore;
use capwasm_runtime::call::Freshness;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

const LOG_LINES: u32 = 20_000;
/// Credentials are few and have many users. Beyond them, a fleet may name a Secret for each machine.
const MAX_SECRETS: usize = 200;

struct Collection<'a> {
    cluster: &'a Management,
    /// What could not be read.
    omitted: Vec<String>,
}

/// Returns what it had to leave out. In an outage, a part is worth more than nothing.
pub async fn save(
    file: &Path,
    cluster: &Management,
    overview: &Overview<'_>,
    providers: &[Value],
    fleet: &Fleet,
) -> Result<Vec<String>> {
    let (progress, host) = (progress::begin("Collecting the bundle".to_owned()), overview.host);
    let mut collection = Collection { cluster, omitted: Vec::new() };
    let grants = Vec::from_iter(providers.iter().filter_map(|provider| GrantSpec::of(provider).ok()));
    let hosts = host.leases.iter().map(|lease| &lease.object).chain(host.pods.iter().map(|pod| &pod.object));
    let mut objects = Vec::from_iter(hosts.chain(providers).map(Object::of).chain(fleet.objects().cloned()));
    objects.extend(collection.dependents(&grants, overview.namespace).await);
    progress(1, 4);
    let mut masking = collection.masking(&grants, fleet).await;
    objects
        .iter()
        .filter(|object| !matches!(object.kind(), "Pod" | "WasmProvider"))
        .for_each(|object| masking.learn_spec(&object.part("/spec")));
    progress(2, 4);
    let events = collection.events(&objects, overview).await;
    progress(3, 4);
    let mut logs = Vec::new();
    for pod in &host.pods {
        logs.extend(collection.logs(&pod.object, &masking).await);
    }
    progress(4, 4);

    let mut write = || -> Result<()> {
        let mut out =
            BufWriter::new(OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(file)?);
        let omitted = Vec::from_iter(collection.omitted.iter().map(|line| masking.text(line)));
        let (version, status) = (env!("CARGO_PKG_VERSION"), masking.object(json!(overview)));
        write!(out, "{{\n\"version\": \"{version}\",\n\"omitted\": {},\n\"status\": {status:#}", json!(omitted))?;
        for (name, all) in [("objects", &objects), ("events", &events)] {
            write!(out, ",\n\"{name}\": [")?;
            for (index, object) in all.iter().filter_map(|object| object.decode().ok()).enumerate() {
                write!(out, "{}\n{}", if index == 0 { "" } else { "," }, masking.object(object))?;
            }
            write!(out, "\n]")?;
        }
        writeln!(out, ",\n\"logs\": {:#}\n}}", json!(logs))?;
        Ok(out.flush()?)
    };
    write().with_context(|| format!("cannot write {}", file.display()))?;
    Ok(collection.omitted)
}

impl Collection<'_> {
    async fn list(&mut self, kind: &ApiKind, namespace: Option<&str>) -> Vec<Object> {
        let listed = self.cluster.api.list(kind, namespace, &Selector::default(), Freshness::Live).await;
        listed.inspect_err(|error| self.omitted.push(format!("cannot list {kind}: {error}"))).unwrap_or_default()
    }

    /// Other controllers' objects that plugins work through, such as address claims and hosts.
    async fn dependents(&mut self, grants: &[GrantSpec], namespace: Option<&str>) -> Vec<Object> {
        let rules = grants.iter().flat_map(|grant| &grant.objects);
        let written = rules.filter(|rule| rule.verbs.contains(&Verb::Create) || rule.verbs.contains(&Verb::Patch));
        let mut objects = Vec::new();
        for kind in BTreeSet::from_iter(written.map(|rule| &rule.kind)) {
            if kind.group.contains('.') && kind.group != names::CORE_GROUP && self.cluster.plugin_kind(kind).is_none() {
                match self.cluster.installed(kind).await {
                    Ok(Some(kind)) => objects.extend(self.list(&kind, namespace).await),
                    Ok(None) => {}
                    Err(error) => self.omitted.push(format!("{error:#}")),
                }
            }
        }
        objects
    }

    /// The host masks what it writes itself. Credentials are read only to find them in what others have written.
    async fn masking(&mut self, grants: &[GrantSpec], fleet: &Fleet) -> Masking {
        let mut users = BTreeMap::<_, usize>::new();
        for (_, object) in &fleet.own {
            let own = grants.iter().filter(|grant| grant.kinds.contains(&object.group_kind()));
            own.flat_map(|grant| readable_secrets(&grant.secrets, object))
                .for_each(|secret| *users.entry(secret).or_default() += 1);
        }
        let mut masking = Masking::new(users.keys().map(|(_, name)| name.clone()).collect());
        let mut secrets = Vec::from_iter(users);
        secrets.sort_by_key(|(_, users)| std::cmp::Reverse(*users));
        let (api, kind) = (&self.cluster.api, names::secret());
        let reads = stream::iter(secrets.iter().take(MAX_SECRETS))
            .map(|((namespace, name), _)| api.get_tree(&kind, namespace, name));
        let found: Vec<_> = reads.buffered(REQUESTS_AT_ONCE).collect().await;
        found.iter().flatten().flatten().for_each(|secret| masking.learn_secret(secret));
        if let Some(error) = found.iter().find_map(|read| read.as_ref().err()) {
            self.omitted.push(format!(
                "some Secrets cannot be read, so their values were not searched for and masked: {error}"
            ));
        }
        masking
    }

    /// Also those of objects that have gone, as long as they were of the same kinds.
    async fn events(&mut self, objects: &[Object], Overview { namespace, host, .. }: &Overview<'_>) -> Vec<Object> {
        let (kind, plugins) =
            (ApiKind::new("v1", "Event"), self.cluster.kinds.iter().map(|known| known.kind.kind.as_str()));
        let kinds = BTreeSet::from_iter(
            objects.iter().map(Object::kind).chain(plugins).filter(|kind| !matches!(*kind, "Pod" | "Lease")),
        );
        let mut events = self.list(&kind, *namespace).await;
        if namespace.is_some_and(|namespace| namespace != host.namespace) {
            events.extend(self.list(&kind, Some(&host.namespace)).await);
        }
        events.retain(|event| {
            event.namespace() == host.namespace || kinds.contains(text(&event.part("/involvedObject/kind")))
        });
        events
    }

    /// Each container's, and that of its run before if it has been restarted.
    async fn logs(&mut self, pod: &Value, masking: &Masking) -> Vec<Value> {
        let mut logs = Vec::new();
        for container in host::containers(pod) {
            let (name, has_restarted) = (text(&container["name"]), container["restartCount"].as_u64() > Some(0));
            for is_previous in [true, false].into_iter().filter(|is_previous| has_restarted || !is_previous) {
                match self.cluster.api.pod_log(pod.namespace(), pod.name(), name, is_previous, LOG_LINES).await {
                    Ok(log) => {
                        let lines = Value::from_iter(masking.text(&log).lines());
                        logs.push(
                            json!({"pod": pod.name(), "container": name, "previous": is_previous, "lines": lines}),
                        );
                    }
                    Err(error) => self.omitted.push(format!("cannot read the log of {name} in {}: {error}", pod.key())),
                }
            }
        }
        logs
    }
}
