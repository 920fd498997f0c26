//! What `clusterctl init` leaves of a provider, on a control plane that runs no pod.

use std::process::Output;

use anyhow::{Result, ensure};
use capwasm_artifacts::build;
use capwasm_testbed::{CRD, Kube, free_port, items, manifest, name, variables, wait};
use serde_json::{Value, json};

pub const PROVIDER_LABEL: &str = "cluster.x-k8s.io/provider";
const CA_INJECTION: &str = "cert-manager.io/inject-ca-from";
/// The host's own, for `WasmProvider`s. It has no say in a fleet's objects, and stays until the host is uninstalled.
const GRANTS_WEBHOOK: &str = "wasm.cluster.x-k8s.io";
const CONFIGURATIONS: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

pub struct Upstream {
    /// The plugin that replaces it.
    pub plugin: &'static str,
    /// Its name to clusterctl.
    pub name: &'static str,
    pub version: &'static str,
    pub namespace: &'static str,
    pub lease: &'static str,
}

/// What `capwasm adopt` printed.
pub struct Answer {
    pub grant: Vec<Value>,
    pub plan: String,
}

impl Upstream {
    pub fn label(&self) -> String {
        format!("infrastructure-{}", self.name)
    }

    /// All but its CRDs, with a controller that was stopped long ago. Its admission webhook refuses every write.
    pub async fn install(&self, admin: &Kube, crds: &[Value], pod: Value) -> Result<()> {
        let resources = Value::from_iter(crds.iter().map(|crd| crd["spec"]["names"]["plural"].clone())).to_string();
        let (label, pod, client) = (self.label(), pod.to_string(), dead_webhook()?.to_string());
        let values = variables([
            ("NAME", self.name),
            ("LABEL", &label),
            ("VERSION", self.version),
            ("NAMESPACE", self.namespace),
            ("LEASE", self.lease),
            ("RESOURCES", &resources),
            ("POD", &pod),
            ("CLIENT", &client),
        ]);
        admin.apply_file("tests/e2e/tests/e2e/adoption/upstream.yaml", &values).await.map(drop)
    }

    /// Creates a CRD or merge-patches it, as clusterctl does.
    pub async fn put_crd(&self, admin: &Kube, mut crd: Value) -> Result<()> {
        crd["metadata"]["labels"][PROVIDER_LABEL] = json!(self.label());
        crd["metadata"]["labels"]["clusterctl.cluster.x-k8s.io"] = json!("");
        match admin.find(CRD, name(&crd)).await? {
            Some(_) => admin.patch(CRD, name(&crd), crd.clone()).await.map(drop),
            None => admin.create(&crd).await.map(drop),
        }
    }

    pub async fn adopt(&self, admin: &Kube, flags: &[&str]) -> Result<Answer> {
        let output = self.run(admin, flags).await?;
        let plan = String::from_utf8(output.stderr)?;
        ensure!(output.status.success(), "{plan}");
        Ok(Answer { grant: manifest::parse(&String::from_utf8(output.stdout)?)?, plan })
    }

    async fn run(&self, admin: &Kube, flags: &[&str]) -> Result<Output> {
        let (file, mut command) = (build::plugin(self.plugin)?, tokio::process::Command::new(build::host()?));
        command.args(["adopt", self.plugin]).args(flags).arg("--plugin-dir").args(file.parent());
        command.env_clear().env("KUBECONFIG", admin.kubeconfig());
        Ok(command.env("CAPWASM_CACHE_DIR", capwasm_artifacts::target_dir().join("compile-cache")).output().await?)
    }
}

/// Gives a CRD a conversion webhook that nothing answers, and has cert-manager look after it.
pub fn convert_by_dead_webhook(crd: &mut Value) -> Result<()> {
    let webhook = json!({"clientConfig": dead_webhook()?, "conversionReviewVersions": ["v1"]});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    crd["metadata"]["annotations"][CA_INJECTION] = json!("upstream/serving-cert");
    Ok(())
}

fn dead_webhook() -> Result<Value> {
    Ok(json!({"url": format!("https://127.0.0.1:{}/upstream", free_port()?)}))
}

/// Each webhook that the API server would call, or that cert-manager would write to.
async fn webhooks(admin: &Kube) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for crd in admin.list_labelled(CRD, PROVIDER_LABEL).await? {
        if crd["spec"]["conversion"]["strategy"] != "None" || !crd["metadata"]["annotations"][CA_INJECTION].is_null() {
            found.push(name(&crd).to_owned());
        }
    }
    for kind in CONFIGURATIONS {
        let configurations = admin.list(kind).await?;
        found
            .extend(configurations.iter().flat_map(|one| items(&one["webhooks"])).map(|hook| hook["name"].to_string()));
    }
    found.retain(|name| name.trim_matches('"') != GRANTS_WEBHOOK);
    Ok(found)
}

pub async fn no_webhook_is_left(kube: &Kube) -> Result<()> {
    wait::until("every webhook to be gone", || async {
        let left = webhooks(kube).await?;
        ensure!(left.is_empty(), "{left:?}");
        Ok(())
    })
    .await
}
