//! The CRDs and webhook configurations that `scripts/tools.sh` takes from the Go modules of the controllers.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::{CRD, Identity, Kube, condition, name, tool};

pub(super) struct Manifests {
    pub crds: Vec<Value>,
    webhooks: Vec<Value>,
}

impl Manifests {
    /// Those of the `controller` that `program` runs. Its name goes before that of a webhook configuration, as in its release.
    pub async fn read(program: &str, controller: &str) -> Result<Self> {
        let path = tool(program).await?.with_file_name(format!("../manifests/{controller}.json"));
        let text = std::fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
        let mut objects: Vec<Value> =
            serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?;
        objects.iter_mut().for_each(drop_descriptions);
        let (crds, mut webhooks): (_, Vec<_>) = objects.into_iter().partition(|object| object["kind"] == CRD);
        for configuration in &mut webhooks {
            configuration["metadata"]["name"] = format!("{controller}-{}", name(configuration)).into();
        }
        Ok(Self { crds, webhooks })
    }

    /// Without a conversion webhook, older versions would return wrong data.
    pub fn with_stored_versions_only(mut self) -> Self {
        for versions in self.crds.iter_mut().filter_map(|crd| crd["spec"]["versions"].as_array_mut()) {
            versions.retain(|version| version["storage"] == true);
        }
        self
    }

    /// Creates those that are missing, and waits until all are served.
    pub async fn install_crds(&self, admin: &Kube) -> Result<()> {
        for crd in &self.crds {
            if admin.find(CRD, name(crd)).await?.is_none() {
                admin.create(crd).await?;
            }
        }
        for crd in &self.crds {
            admin.wait_for(CRD, name(crd), |crd| condition(crd, "Established")["status"] == "True").await?;
        }
        Ok(())
    }

    pub async fn install_webhooks(mut self, admin: &Kube, port: u16, authority: &Identity) -> Result<()> {
        let lists = self.webhooks.iter_mut().filter_map(|configuration| configuration["webhooks"].as_array_mut());
        for webhook in lists.flatten() {
            let path = webhook["clientConfig"]["service"]["path"].as_str().context("a webhook has no path")?;
            webhook["clientConfig"] = client_config(port, path, authority);
        }
        admin.apply_all(&self.webhooks).await.map(drop)
    }
}

/// How the API server reaches a webhook on loopback.
pub(super) fn client_config(port: u16, path: &str, authority: &Identity) -> Value {
    json!({"url": format!("https://127.0.0.1:{port}{path}"), "caBundle": BASE64_STANDARD.encode(&authority.certificate)})
}

/// Descriptions are most of a CRD's bytes, which cost the API server and everybody who watches CRDs.
fn drop_descriptions(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, value| key != "description" || !value.is_string());
            fields.values_mut().for_each(drop_descriptions);
        }
        Value::Array(elements) => elements.iter_mut().for_each(drop_descriptions),
        _ => {}
    }
}
