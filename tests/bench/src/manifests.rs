//! Installs what another provider's controller needs, as kustomize, cert-manager and clusterctl would.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capwasm_testbed::{CRD, Kube, condition, items, manifest, name};
use serde_json::{Value, json};

use crate::cloud::PROVIDER_GROUP;

/// A controller's CRDs and webhook configurations.
#[derive(Clone)]
pub struct Manifests {
    crds: Vec<Value>,
    webhooks: Vec<Value>,
}

impl Manifests {
    /// Reads the YAML and JSON files of a directory. Objects of other kinds are ignored.
    pub fn read(directory: &Path) -> Result<Self> {
        let (mut objects, entries) = (Vec::new(), directory.read_dir());
        for entry in entries.with_context(|| format!("--manifests {}", directory.display()))? {
            let path = entry?.path();
            objects.extend(documents(&path).with_context(|| format!("reading {}", path.display()))?);
        }
        let of_kind = |suffix| {
            let wanted = |object: &&Value| object["kind"].as_str().is_some_and(|kind| kind.ends_with(suffix));
            Vec::from_iter(objects.iter().filter(wanted).cloned())
        };
        let manifests = Self { crds: of_kind(CRD), webhooks: of_kind("WebhookConfiguration") };
        ensure!(!manifests.crds.is_empty(), "--manifests {}: no file there holds a CRD", directory.display());
        Ok(manifests)
    }

    /// Whether they are those of the provider with this plugin's name.
    pub fn are_for(&self, provider: &str) -> bool {
        self.crds.iter().any(|crd| name(crd).starts_with(provider) && name(crd).ends_with(PROVIDER_GROUP))
    }

    /// Leads the webhooks to `port` on loopback, and lets the controller's user do anything.
    pub async fn install(&self, admin: &Kube, port: u16, authority: &str) -> Result<()> {
        let bundle = BASE64_STANDARD.encode(authority);
        let client = |path: &str| json!({"url": format!("https://127.0.0.1:{port}{path}"), "caBundle": bundle});
        serve_older_core_version(admin).await?;
        for mut crd in self.crds.iter().cloned() {
            let is_converted = items(&crd["spec"]["versions"]).len() > 1 && name(&crd).ends_with(PROVIDER_GROUP);
            crd["spec"]["conversion"] = if is_converted && !self.webhooks.is_empty() {
                let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": client("/convert")});
                json!({"strategy": "Webhook", "webhook": webhook})
            } else {
                json!({"strategy": "None"})
            };
            admin.apply(&crd).await?;
            admin.wait_for(CRD, name(&crd), |crd| condition(crd, "Established")["status"] == "True").await?;
        }
        for mut configuration in self.webhooks.iter().cloned() {
            for webhook in configuration["webhooks"].as_array_mut().into_iter().flatten() {
                let path = webhook["clientConfig"]["service"]["path"].as_str();
                webhook["clientConfig"] = client(path.context("a webhook has no clientConfig.service.path")?);
            }
            admin.apply(&configuration).await?;
        }
        let binding = json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "measured-controller"},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "namespace": "capwasm-system", "name": "capwasm"}],
        });
        admin.apply(&binding).await.map(drop)
    }
}

fn documents(path: &Path) -> Result<Vec<Value>> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => Ok(vec![std::fs::read_to_string(path)?.parse()?]),
        Some("yaml" | "yml") => manifest::parse(&std::fs::read_to_string(path)?),
        _ => Ok(Vec::new()),
    }
}

/// Controllers built for core's `v1beta1` can then start and idle. Nothing converts, so they could not read a Machine.
async fn serve_older_core_version(admin: &Kube) -> Result<()> {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let older = json!({"name": "v1beta1", "served": true, "storage": false, "schema": schema});
    for crd in admin.list(CRD).await? {
        if let [only] = items(&crd["spec"]["versions"])
            && only["name"] == "v1beta2"
        {
            admin.patch(CRD, name(&crd), json!({"spec": {"versions": [only, older]}})).await?;
        }
    }
    Ok(())
}
