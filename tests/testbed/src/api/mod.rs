//! A Kubernetes API server, with objects as JSON.

mod commands;
mod discovery;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{Method, Request, header};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use crate::{Variables, background, manifest, wait};

const JSON: &str = "application/json";
const MERGE_PATCH: &str = "application/merge-patch+json";

/// A handle on an API server and one of its namespaces. It is cheap to clone, and works from any runtime.
///
/// A `kind` is `"Machine"`, `"IPAddress.ipam.metal3.io"` or, for a particular version,
/// `"cluster.x-k8s.io/v1beta1/Cluster"`. Where a bare name is ambiguous, Kubernetes' core group wins, and then Cluster
/// API's shortest. A call that names a kind which is not served yet waits for it.
#[derive(Clone)]
pub struct Kube {
    server: Arc<Server>,
    namespace: Option<String>,
}

struct Server {
    kubeconfig: PathBuf,
    config: kube::Config,
    client: kube::Client,
    kinds: discovery::Kinds,
}

impl Kube {
    /// Connects with a kubeconfig, in namespace `default`.
    pub async fn connect(kubeconfig: &Path) -> Result<Self> {
        let kubeconfig = kubeconfig.to_owned();
        background::run(async move {
            let file = Kubeconfig::read_from(&kubeconfig)?;
            let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await?;
            config.proxy_url = None;
            let server = Server { kubeconfig, client: config.clone().try_into()?, config, kinds: Default::default() };
            Ok(Self { server: Arc::new(server), namespace: Some("default".into()) })
        })
        .await
    }

    /// A handle on another namespace.
    pub fn in_namespace(&self, namespace: &str) -> Self {
        Self { server: self.server.clone(), namespace: Some(namespace.to_owned()) }
    }

    /// A handle whose lists span all namespaces.
    pub fn all_namespaces(&self) -> Self {
        Self { server: self.server.clone(), namespace: None }
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    /// The kubeconfig file.
    pub fn kubeconfig(&self) -> &Path {
        &self.server.kubeconfig
    }

    /// A new typed client, for watches and the like. It is bound to the caller's runtime.
    pub fn client(&self) -> Result<kube::Client> {
        let mut config = self.server.config.clone();
        config.default_namespace = self.namespace().into();
        Ok(config.try_into()?)
    }

    /// Creates an object. It must not exist.
    pub async fn create(&self, object: &Value) -> Result<Value> {
        self.send(Method::POST, &self.collection_of(object).await?, JSON, object).await
    }

    /// Creates or updates an object, by server-side apply.
    pub async fn apply(&self, object: &Value) -> Result<Value> {
        let path = format!("{}/{}?fieldManager=testbed&force=true", self.collection_of(object).await?, name(object));
        self.send(Method::PATCH, &path, "application/apply-patch+yaml", object).await
    }

    /// Applies objects in order.
    pub async fn apply_all(&self, objects: &[Value]) -> Result<Vec<Value>> {
        let mut applied = Vec::new();
        for object in objects {
            applied.push(self.apply(object).await?);
        }
        Ok(applied)
    }

    /// Applies the documents of a YAML text.
    pub async fn apply_yaml(&self, yaml: &str) -> Result<Vec<Value>> {
        self.apply_all(&manifest::parse(yaml)?).await
    }

    /// Applies what [`manifest::read`] returns.
    pub async fn apply_file(&self, path: impl AsRef<Path>, variables: &Variables) -> Result<Vec<Value>> {
        self.apply_all(&manifest::read(path, variables)?).await
    }

    /// Reads an object that must exist.
    pub async fn get(&self, kind: &str, name: &str) -> Result<Value> {
        self.get_path(&self.path(kind, name).await?).await
    }

    /// Reads an object that may not exist.
    pub async fn find(&self, kind: &str, name: &str) -> Result<Option<Value>> {
        unless_missing(self.get(kind, name).await)
    }

    /// Lists a kind.
    pub async fn list(&self, kind: &str) -> Result<Vec<Value>> {
        self.list_labelled(kind, "").await
    }

    /// Lists the objects that match a label selector such as `a=b,c`.
    pub async fn list_labelled(&self, kind: &str, selector: &str) -> Result<Vec<Value>> {
        let collection = self.resolve(kind).await?.path(self.namespace.as_deref());
        let mut list = self.get_path(&format!("{collection}?labelSelector={}", selector.replace(' ', "+"))).await?;
        Ok(list["items"].as_array_mut().map(std::mem::take).unwrap_or_default())
    }

    /// Merge-patches an object.
    pub async fn patch(&self, kind: &str, name: &str, patch: Value) -> Result<Value> {
        self.send(Method::PATCH, &self.path(kind, name).await?, MERGE_PATCH, &patch).await
    }

    /// Merge-patches an object's status. `status` is what goes under that key.
    pub async fn patch_status(&self, kind: &str, name: &str, status: Value) -> Result<Value> {
        self.patch(kind, &format!("{name}/status"), json!({ "status": status })).await
    }

    /// Asks for an object's deletion, if it exists.
    pub async fn delete(&self, kind: &str, name: &str) -> Result<()> {
        unless_missing(self.send(Method::DELETE, &self.path(kind, name).await?, JSON, &json!({})).await).map(drop)
    }

    /// One value of a Secret, as text.
    pub async fn secret(&self, name: &str, key: &str) -> Result<String> {
        let secret = self.get("Secret", name).await?;
        let value = secret["data"][key].as_str().with_context(|| format!("Secret {name} has no key {key}"))?;
        Ok(String::from_utf8(BASE64_STANDARD.decode(value)?)?)
    }

    /// Waits until an object exists and passes a test, and returns it.
    pub async fn wait_for(&self, kind: &str, name: &str, test: impl Fn(&Value) -> bool) -> Result<Value> {
        wait::until(&format!("{kind} {}/{name} to reach a state", self.namespace()), || async {
            let object = self.get(kind, name).await?;
            ensure!(test(&object), "{}", shown(object));
            Ok(object)
        })
        .await
    }

    /// Waits until a kind's list passes a test, and returns it.
    pub async fn wait_for_list(&self, kind: &str, test: impl Fn(&[Value]) -> bool) -> Result<Vec<Value>> {
        wait::until(&format!("the {kind} objects in {} to reach a state", self.namespace()), || async {
            let objects = self.list(kind).await?;
            ensure!(test(&objects), "{} objects{}", objects.len(), objects.iter().map(summary).collect::<String>());
            Ok(objects)
        })
        .await
    }

    /// Waits until there are exactly `count` Machines, all in `phase`, and returns them.
    pub async fn wait_for_machines(&self, count: usize, phase: &str) -> Result<Vec<Value>> {
        let test = |all: &[Value]| all.len() == count && all.iter().all(|one| one["status"]["phase"] == phase);
        self.wait_for_list("Machine", test).await.with_context(|| format!("expected {count} {phase} Machines"))
    }

    /// Waits until a plugin's WasmProvider is ready.
    pub async fn wait_for_plugin(&self, name: &str) -> Result<()> {
        self.wait_for("WasmProvider", name, |provider| condition(provider, "Ready")["status"] == "True").await.map(drop)
    }

    /// Waits until an object does not exist.
    pub async fn wait_until_gone(&self, kind: &str, name: &str) -> Result<()> {
        wait::until(&format!("{kind} {}/{name} to go", self.namespace()), || async {
            match self.find(kind, name).await? {
                Some(object) => bail!(shown(object)),
                None => Ok(()),
            }
        })
        .await
    }

    /// Reads any path of the API server.
    pub async fn get_text(&self, path: &str) -> Result<String> {
        self.request(Request::get(path).body(Vec::new())?).await
    }

    async fn get_path(&self, path: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.get_text(path).await?)?)
    }

    async fn send(&self, method: Method, path: &str, content_type: &str, body: &Value) -> Result<Value> {
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, content_type);
        Ok(serde_json::from_str(&self.request(request.body(serde_json::to_vec(body)?)?).await?)?)
    }

    async fn request(&self, request: Request<Vec<u8>>) -> Result<String> {
        let (client, line) = (self.server.client.clone(), format!("{} {}", request.method(), request.uri().path()));
        background::run(async move { client.request_text(request).await }).await.map_err(|error| {
            match error {
                kube::Error::Api(status) => anyhow::Error::new(Refusal { code: status.code, message: status.message }),
                other => other.into(),
            }
            .context(line)
        })
    }

    async fn path(&self, kind: &str, name: &str) -> Result<String> {
        Ok(format!("{}/{name}", self.resolve(kind).await?.path(Some(self.namespace()))))
    }

    async fn collection_of(&self, object: &Value) -> Result<String> {
        let (Some(version), Some(kind)) = (object["apiVersion"].as_str(), object["kind"].as_str()) else {
            bail!("this object has no apiVersion or no kind: {object}");
        };
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or(self.namespace());
        Ok(self.resolve(&format!("{version}/{kind}")).await?.path(Some(namespace)))
    }
}

#[derive(Debug)]
struct Refusal {
    code: u16,
    message: String,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for Refusal {}

/// The HTTP status with which the API server refused a call of [`Kube`].
pub fn status_code(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.code)
}

/// An object's name.
pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

/// An object's condition of this type, or null.
pub fn condition<'a>(object: &'a Value, type_: &str) -> &'a Value {
    items(&object["status"]["conditions"]).iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
}

/// The elements of a list, and none for anything else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string's text, and nothing for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn unless_missing<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if status_code(&error) == Some(404) => Ok(None),
        other => other.map(Some),
    }
}

fn shown(mut object: Value) -> String {
    object["metadata"].as_object_mut().and_then(|metadata| metadata.remove("managedFields"));
    format!("{object:#}")
}

fn summary(object: &Value) -> String {
    let (phase, ready) = (object["status"]["phase"].as_str().unwrap_or_default(), condition(object, "Ready"));
    format!("\n  {} {phase} Ready={} {} {}", name(object), ready["status"], ready["reason"], ready["message"])
}
