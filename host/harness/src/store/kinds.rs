use capwasm_contract::{ObjectExt, TreeExt, names};
use capwasm_descriptor::{ApiKind, GroupKind, Scope};
use capwasm_runtime::call::{CallError, ErrorCode};
use serde_json::Value;
use std::collections::BTreeMap;

pub const IPAM_API_VERSION: &str = "ipam.cluster.x-k8s.io/v1beta2";

/// The kinds that a [`Store`](super::Store) serves.
#[derive(Clone, Debug, Default)]
pub struct Kinds(BTreeMap<GroupKind, Vec<Served>>);

/// One served version of a kind.
#[derive(Clone, Debug)]
pub struct Served {
    pub kind: ApiKind,
    pub namespaced: bool,
    pub status_subresource: bool,
    /// Without one, any content is kept.
    pub schema: Option<Value>,
}

impl Kinds {
    fn of_any_cluster() -> Self {
        let mut kinds = Self::default();
        kinds.declare(names::namespace(), Scope::Cluster);
        for kind in [names::secret(), ApiKind::new("v1", "ConfigMap")] {
            kinds.serve(Served { kind, namespaced: true, status_subresource: false, schema: None });
        }
        kinds
    }

    /// Those of a management cluster with Cluster API installed.
    pub fn management() -> Self {
        let mut kinds = Self::of_any_cluster();
        let core = ["Cluster", "ClusterClass", "Machine", "MachineSet", "MachineDeployment", "MachineHealthCheck"];
        let others = [
            ("controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane"),
            ("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig"),
            (IPAM_API_VERSION, "IPAddressClaim"),
            (IPAM_API_VERSION, "IPAddress"),
        ];
        for (api_version, kind) in core.map(|kind| (names::CORE_API_VERSION, kind)).into_iter().chain(others) {
            kinds.declare(ApiKind::new(api_version, kind), Scope::Namespaced);
        }
        kinds.declare(capwasm_grant::api_kind(), Scope::Cluster);
        kinds
    }

    /// Those of a workload cluster.
    pub fn workload() -> Self {
        let mut kinds = Self::of_any_cluster();
        kinds.declare(ApiKind::new("v1", "Node"), Scope::Cluster);
        kinds.declare(ApiKind::new("v1", "Pod"), Scope::Namespaced);
        kinds.declare(ApiKind::new("storage.k8s.io/v1", "VolumeAttachment"), Scope::Cluster);
        kinds
    }

    /// Serves a kind with no schema, and a status subresource.
    pub fn declare(&mut self, kind: ApiKind, scope: Scope) {
        self.serve(Served { kind, namespaced: scope == Scope::Namespaced, status_subresource: true, schema: None });
    }

    /// Serves a CRD's versions, with no conversion between them.
    pub fn install(&mut self, crd: &Value) -> Result<(), String> {
        let named = crd.text_at("/spec/group").zip(crd.text_at("/spec/names/kind"));
        let (Some((group, kind)), Some(versions)) = (named, crd["spec"]["versions"].as_array()) else {
            return Err(format!("{} is not a CRD with a group, a kind and versions", crd.key()));
        };
        let mut versions: Vec<_> = versions.iter().filter(|version| version["served"] == true).collect();
        versions.sort_by_key(|version| version["storage"] == true);
        for version in versions {
            self.serve(Served {
                kind: ApiKind::new(&format!("{group}/{}", version.text_at("/name").unwrap_or_default()), kind),
                namespaced: crd["spec"]["scope"] != "Cluster",
                status_subresource: version["subresources"]["status"].is_object(),
                schema: version.pointer("/schema/openAPIV3Schema").cloned(),
            });
        }
        Ok(())
    }

    /// The version served last is the preferred one.
    fn serve(&mut self, served: Served) {
        let versions = self.0.entry(served.kind.group_kind()).or_default();
        versions.retain(|other| other.kind != served.kind);
        versions.push(served);
    }

    pub(crate) fn get(&self, kind: &ApiKind) -> Result<&Served, CallError> {
        let served = self.0.get(&kind.group_kind()).into_iter().flatten().find(|served| served.kind == *kind);
        served.ok_or_else(|| ErrorCode::UnknownKind.because(format!("the cluster does not serve {kind}")))
    }

    pub(crate) fn preferred(&self, kind: &GroupKind) -> Option<&Served> {
        self.0.get(kind)?.last()
    }

    /// The kind that a person means by `Kind` or `Kind.group`.
    pub(crate) fn named(&self, name: &str) -> Result<&Served, String> {
        if let Some(exact) = self.preferred(&name.into()) {
            return Ok(exact);
        }
        if let Some(usual) = self.preferred(&GroupKind::new(names::INFRASTRUCTURE_GROUP, name)) {
            return Ok(usual);
        }
        let candidates: Vec<_> = self.0.keys().filter(|kind| kind.kind == name).collect();
        match candidates[..] {
            [] => Err(format!("there is no kind {name}; a foreign kind needs an entry under `crds` or `kinds`")),
            [only] => self.named(&only.to_string()),
            [one, other, ..] => Err(format!("{name} could be {one} or {other}")),
        }
    }
}
