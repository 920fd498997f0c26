//! The Clusters, Machines and InfraMachines that Cluster API would make of the manifests, in memory.

use super::{Check, references::references};
use crate::Sort;
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, TreeExt, did_you_mean, items, links, merge, names, text};
use capwasm_descriptor::{GroupKind, Kind, Role};
use capwasm_runtime::call::CallError;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// `#cloud-config`, in base64.
const BOOTSTRAP_DATA: &str = "I2Nsb3VkLWNvbmZpZwo=";

const DEPLOYMENT_LABEL: &str = "cluster.x-k8s.io/deployment-name";

/// Where a machine would go.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Placement {
    cluster: String,
    failure_domain: Option<String>,
    is_control_plane: bool,
    version: Option<String>,
    /// The metadata that its Machine would get, as JSON.
    metadata: String,
}

fn reference_to(key: &ObjectKey) -> Value {
    json!({"apiGroup": key.kind.group, "kind": key.kind.kind, "name": key.name})
}

fn owned_by(owner: &Object) -> Value {
    json!([{"apiVersion": owner.api_version(), "kind": owner.kind(), "name": owner.name(), "uid": owner.uid(), "controller": true}])
}

fn named(api_version: &str, kind: &str, namespace: &str, name: &str, rest: &Value) -> Value {
    merge::applied(
        rest,
        &json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}}),
    )
}

/// The metadata of a Machine, or of those that a MachineDeployment or a control plane makes.
fn machine_metadata(user: &Value) -> Value {
    let places = [&user["spec"]["template"], &user["spec"]["machineTemplate"]];
    let given = &places.into_iter().find(|place| place.is_object()).unwrap_or(user)["metadata"];
    let deployment = (user.kind() == "MachineDeployment").then(|| json!({DEPLOYMENT_LABEL: user.name()}));
    let labels = deployment.map_or(given["labels"].clone(), |label| merge::applied(&given["labels"], &label));
    let (api_version, kind) = match user.kind() {
        "MachineDeployment" | "" => (names::CORE_API_VERSION, "MachineSet"),
        kind => (user.api_version(), kind),
    };
    let owner =
        json!({"apiVersion": api_version, "kind": kind, "name": user.name(), "uid": user.name(), "controller": true});
    let owners = if user.kind() == "Machine" { given["ownerReferences"].clone() } else { json!([owner]) };
    merge::applied(
        &json!({}),
        &json!({"labels": labels, "annotations": given["annotations"], "ownerReferences": owners}),
    )
}

/// The names of an InfraCluster's failure domains, each with whether it takes control-plane machines.
fn failure_domains(infra_cluster: &Value) -> Vec<(String, bool)> {
    let domains = &infra_cluster["status"]["failureDomains"];
    let by_name = domains.as_object().into_iter().flatten().map(|(name, domain)| (name.as_str(), domain));
    let listed = items(domains).iter().map(|domain| (text(&domain["name"]), domain));
    by_name.chain(listed).map(|(name, domain)| (name.to_owned(), domain["controlPlane"] == true)).collect()
}

impl<'a> Check<'a> {
    /// The manifests that are not the plugin's and name this object.
    fn users_of(&self, key: &ObjectKey) -> Vec<Value> {
        let foreign = self.manifests.iter().filter(|manifest| self.kind_of(&manifest.key()).is_none());
        foreign.filter(|manifest| references(manifest).iter().any(|(_, target)| target == key)).cloned().collect()
    }

    async fn amend(&self, key: &ObjectKey, patch: &Value) -> Result<(), CallError> {
        let Some(object) = self.survey.stored(key).await? else { return Ok(()) };
        self.survey.assume(&merge::applied(&object, patch)).await.map(drop)
    }

    /// Gives each new InfraCluster a Cluster, and each new object its namespace.
    pub(super) async fn own_clusters(&self) -> Result<(), CallError> {
        let keys = self.own_keys(|_| true);
        for name in BTreeSet::from_iter(keys.iter().map(|key| &key.namespace).filter(|name| !name.is_empty())) {
            let metadata = json!({"name": name, "labels": {"kubernetes.io/metadata.name": name}});
            self.survey.assume(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).await?;
        }
        for key in self.own_keys(|kind| kind.role == Role::Cluster) {
            if self.survey.stored(&key).await?.is_none_or(|object| links::core_owner(&object, "Cluster").is_some()) {
                continue;
            }
            let given = self.users_of(&key).into_iter().find(|user| user.kind() == "Cluster").unwrap_or_default();
            let spec = json!({
                "infrastructureRef": reference_to(&key),
                "controlPlaneEndpoint": given["spec"]["controlPlaneEndpoint"],
                "clusterNetwork": given["spec"]["clusterNetwork"],
            });
            let name = given.text_at("/metadata/name").unwrap_or(&key.name);
            let rest = merge::applied(&json!({}), &json!({"metadata": {"labels": given.labels()}, "spec": spec}));
            let cluster =
                self.survey.assume(&named(names::CORE_API_VERSION, "Cluster", &key.namespace, name, &rest)).await?;
            let metadata = json!({"ownerReferences": owned_by(&cluster), "labels": {names::CLUSTER_NAME_LABEL: name}});
            self.amend(&key, &json!({"metadata": metadata})).await?;
        }
        Ok(())
    }

    /// Gives each new InfraMachine a Machine, and makes one of each for every machine template and failure domain.
    pub(super) async fn place_machines(&mut self) -> Result<Vec<ObjectKey>, CallError> {
        let mut machines = Vec::new();
        for key in self.own_keys(|kind| kind.role == Role::Machine) {
            if self.survey.stored(&key).await?.is_some_and(|object| links::core_owner(&object, "Machine").is_none()) {
                let Some(placement) = self.placements(&key).await?.pop_first() else { continue };
                self.own_machine(&key, &placement).await?;
            }
            machines.push(key);
        }
        for key in self.own_keys(|kind| kind.role == Role::Template) {
            let (Some(kind), Some(template)) = (self.machine_kind_of(&key), self.survey.stored(&key).await?) else {
                continue;
            };
            for placement in self.placements(&key).await? {
                // As long as the names that a MachineDeployment gives, since a service may limit a name's length.
                let name = format!("{}-check-{:05}", placement.cluster, machines.len());
                let annotations = json!({
                    "cluster.x-k8s.io/cloned-from-name": key.name,
                    "cluster.x-k8s.io/cloned-from-groupkind": key.kind,
                });
                let made =
                    merge::applied(&template["spec"]["template"], &json!({"metadata": {"annotations": annotations}}));
                let made = named(&kind.api_kind().api_version, &kind.kind, &key.namespace, &name, &made);
                let made_key = made.key();
                self.origins.insert(made_key.clone(), key.clone());
                self.admit(kind, made).await?;
                self.own_machine(&made_key, &placement).await?;
                machines.push(made_key);
            }
        }
        Ok(machines)
    }

    fn machine_kind_of(&self, template: &ObjectKey) -> Option<&'a Kind> {
        let kind = GroupKind::new(&template.kind.group, template.kind.kind.strip_suffix("Template")?);
        self.survey.plugin.descriptor.kind(&kind).filter(|kind| kind.role == Role::Machine)
    }

    async fn placements(&mut self, key: &ObjectKey) -> Result<BTreeSet<Placement>, CallError> {
        let (mut users, mut placements) = (self.users_of(key), BTreeSet::new());
        if users.is_empty() {
            users.extend(self.survey.stored(key).await?.map(|own| json!({"metadata": own["metadata"]})));
        }
        for user in users {
            let Some((cluster, infra_cluster)) = self.cluster_of(&user, &key.namespace).await? else {
                let message =
                    "no Cluster in the files or the cluster is known to use it, so its names were not looked up";
                self.note(Sort::Unchecked, key, "", Cause::new("NoCluster", message));
                continue;
            };
            let at = if user["spec"]["template"].is_object() { "/spec/template/spec" } else { "/spec" };
            let field = |name: &str| user.text_at(&format!("{at}/{name}")).map(str::to_owned);
            let is_pool = user.group_kind().group.starts_with("controlplane.");
            let is_control_plane = is_pool || user.label(names::CONTROL_PLANE_LABEL).is_some();
            let mut placement = Placement {
                cluster,
                failure_domain: field("failureDomain"),
                is_control_plane,
                version: field("version"),
                metadata: machine_metadata(&user).to_string(),
            };
            let domains = failure_domains(&infra_cluster);
            if let Some(given) = placement
                .failure_domain
                .take_if(|given| !domains.is_empty() && domains.iter().all(|(name, _)| name != given))
            {
                let advice = did_you_mean(&given, domains.iter().map(|(name, _)| name.as_str()));
                let message = format!("{} has no failure domain {given:?}{advice}", infra_cluster.key());
                let path = format!("{}.failureDomain", at[1..].replace('/', "."));
                self.note(Sort::Mistake, &user.key(), &path, Cause { reason: String::new(), message });
                placement.failure_domain = domains.first().map(|(name, _)| name.clone());
            }
            let spread = domains.into_iter().filter(|(_, takes_control_plane)| is_pool && *takes_control_plane);
            let spread =
                Vec::from_iter(spread.map(|(name, _)| Placement { failure_domain: Some(name), ..placement.clone() }));
            placements.extend(if spread.is_empty() { vec![placement] } else { spread });
        }
        Ok(placements)
    }

    /// The name of the Cluster that a manifest belongs to, and its InfraCluster. One that names none belongs to the only
    /// cluster in the files, or else in its namespace.
    async fn cluster_of(&self, user: &Value, namespace: &str) -> Result<Option<(String, Value)>, CallError> {
        let owner = self.users_of(&user.key()).into_iter().find(|owner| owner.kind() == "Cluster");
        let name = owner.as_ref().map(Value::name).or(links::claimed_cluster(user));
        let mut clusters = self.survey.rehearsal.snapshot().list(&names::cluster(), Some(namespace)).await?;
        clusters.retain(|one| {
            links::is_backed_by(one, &self.survey.plugin.descriptor) && name.is_none_or(|name| name == one.name())
        });
        let given = self.own_keys(|kind| kind.role == Role::Cluster);
        if clusters.len() > 1 {
            clusters.retain(|one| one.infrastructure_ref().is_some_and(|key| given.contains(&key)));
        }
        let [cluster] = &clusters[..] else { return Ok(None) };
        let Some(key) = cluster.infrastructure_ref() else { return Ok(None) };
        let Some(infra_cluster) = self.survey.stored(&key).await? else { return Ok(None) };
        let mut ready =
            json!({"status": {"initialization": {"infrastructureProvisioned": true, "controlPlaneInitialized": true}}});
        if !cluster.has_endpoint() && Object::of(&infra_cluster).has_endpoint() {
            ready["spec"] = json!({"controlPlaneEndpoint": infra_cluster["spec"]["controlPlaneEndpoint"]});
        }
        self.survey.assume(&named(names::CORE_API_VERSION, "Cluster", namespace, cluster.name(), &ready)).await?;
        Ok(Some((cluster.name().to_owned(), infra_cluster)))
    }

    async fn own_machine(&self, key: &ObjectKey, placement: &Placement) -> Result<(), CallError> {
        let secret_name = format!("{}-bootstrap", key.name);
        let secret = json!({
            "metadata": {"labels": {names::CLUSTER_NAME_LABEL: placement.cluster}},
            "type": "cluster.x-k8s.io/secret",
            "data": {"value": BOOTSTRAP_DATA},
        });
        self.survey.assume(&named("v1", "Secret", &key.namespace, &secret_name, &secret)).await?;
        let labels = json!({
            names::CLUSTER_NAME_LABEL: placement.cluster,
            names::CONTROL_PLANE_LABEL: placement.is_control_plane.then_some(""),
        });
        let spec = json!({
            "clusterName": placement.cluster,
            "failureDomain": placement.failure_domain,
            "version": placement.version,
            "bootstrap": {"dataSecretName": secret_name},
            "infrastructureRef": reference_to(key),
        });
        let mut metadata = merge::applied(&placement.metadata.parse().unwrap_or_default(), &json!({"labels": labels}));
        let rest = merge::applied(&json!({}), &json!({"metadata": metadata, "spec": spec}));
        let machine =
            self.survey.assume(&named(names::CORE_API_VERSION, "Machine", &key.namespace, &key.name, &rest)).await?;
        metadata["ownerReferences"] = owned_by(&machine);
        self.amend(key, &json!({"metadata": metadata})).await
    }
}
