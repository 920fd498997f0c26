//! The node, the cloud and the administrator's shell, and what both ways of installing are held to.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use capwasm_e2e::manual::Shell;
use capwasm_e2e::stub;
use capwasm_testbed::providers::{CloudStack, Provider};
use capwasm_testbed::{
    CRD, ControlPlane, Identity, Infrastructure, Kube, Process, Resource, Site, Task, condition, items, log_dir, name,
    wait,
};
use serde_json::{Value, json};

use crate::network::{self, CLOUD_HOST, CLOUD_PORT};
use crate::node::{self, NODE};

/// It has admission, conversion and credentials in a Secret.
pub const PROVIDER: &str = "cloudstack";
pub const NAMESPACE: &str = "capwasm-system";
/// The third party's plugin, where deploy/pulled-plugin.yaml looks for it.
pub const ACME: &str = "registry.example/team/acme:v1.0.0";
pub const ACME_KIND: &str = "AcmeWidget.infrastructure.cluster.x-k8s.io";
const CREDENTIALS: &str = "cloudstack-credentials";

pub struct World {
    pub shell: Shell,
    /// On the host's namespace.
    pub system: Kube,
    pub registry: Option<Process>,
    plane: ControlPlane,
    cloud: Arc<dyn Infrastructure>,
    _node: Vec<Process>,
    _tasks: [Task; 2],
}

/// A cluster that must outlast everything, and all that the cloud has for it.
pub struct Kept {
    pub kube: Kube,
    resources: Vec<Resource>,
    _site: Site,
}

impl World {
    pub async fn start() -> Result<Self> {
        let (plane, authority) = (ControlPlane::with_pods_at(NODE).await?, Identity::authority()?);
        let (cloud, system) = (CloudStack.start(&plane).await?, plane.admin().in_namespace(NAMESPACE));
        let endpoint = &cloud.simulator().expect("CloudStack is simulated").endpoint;
        let _tasks = [network::serve_names(), network::forward_to(endpoint)?];
        let mut shell = Shell::new(system.kubeconfig())?;
        let roots = shell.write("roots.pem", &authority.certificate)?;
        shell.set("SSL_CERT_FILE", &roots);
        let (registry, _node) = tokio::try_join!(network::start_registry(&authority), node::start(&plane, &roots))?;

        let metadata = json!({"name": NAMESPACE, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}});
        system.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).await?;
        Ok(Self { shell, system, registry: Some(registry), plane, cloud, _node, _tasks })
    }

    /// For the report of a failure.
    pub async fn state(&self) -> Result<String> {
        let objects = self.system.kubectl(&["get", "events,pods,leases,wasmproviders", "--output=wide"]).await?;
        let logs = format!("tail --lines 30 '{}'/pods/*/*/*.log || true", log_dir().display());
        Ok(objects + &self.shell.run(&logs).await?)
    }

    pub async fn publish_acme(&self) -> Result<()> {
        self.shell.write("acme.wasm", stub::component(&stub::descriptor("acme", "1.0.0", "AcmeWidget")))?;
        self.shell.run(&format!("capwasm plugin push acme.wasm {ACME}")).await.map(drop)
    }

    /// Waits until the Deployment has only ready pods of its current template, one of which leads, and returns them.
    pub async fn settled(&self) -> Result<Vec<Value>> {
        self.system.kubectl(&["rollout", "status", "deployment/capwasm", "--timeout=5m"]).await?;
        let replicas = self.system.get("Deployment", "capwasm").await?["spec"]["replicas"].take();
        wait::until("the old pods to go, and a new one to lead", || async {
            let (pods, lease) = (self.pods().await?, self.lease().await?);
            ensure!(replicas == pods.len(), "{:?}", Vec::from_iter(pods.iter().map(name)));
            ensure!(pods.iter().all(|pod| condition(pod, "Ready")["status"] == "True"), "a pod is not ready");
            let holder = lease["spec"]["holderIdentity"].as_str().unwrap_or_default();
            ensure!(pods.iter().any(|pod| holder.starts_with(name(pod))), "{holder:?} leads");
            for pod in &pods {
                let container = &pod["status"]["containerStatuses"][0];
                if container["restartCount"] != 0 {
                    return Err(wait::give_up(format!("{} has restarted: {container}", name(pod))));
                }
            }
            Ok(pods)
        })
        .await
    }

    async fn pods(&self) -> Result<Vec<Value>> {
        self.system.list_labelled("Pod", "app.kubernetes.io/name=capwasm").await
    }

    pub async fn lease(&self) -> Result<Value> {
        match &self.system.list("Lease").await?[..] {
            [lease] => Ok(lease.clone()),
            leases => bail!("there are {} Leases", leases.len()),
        }
    }

    /// Waits until the replica that leads now has judged a grant, and returns the reason of its `Ready` condition.
    pub async fn judge_again(&self, plugin: &str) -> Result<Value> {
        let calls =
            self.system.get("WasmProvider", plugin).await?["metadata"]["generation"].as_u64().unwrap_or(0) + 100;
        let changed =
            self.system.patch("WasmProvider", plugin, json!({"spec": {"limits": {"hostCalls": calls}}})).await?;
        let is_judged =
            |now: &Value| condition(now, "Ready")["observedGeneration"] == changed["metadata"]["generation"];
        Ok(condition(&self.system.wait_for("WasmProvider", plugin, is_judged).await?, "Ready")["reason"].clone())
    }

    /// Runs a script that replaces the pods, and fails if one admission request fails until the last old pod has gone.
    pub async fn roll_under_admission(&self, script: &str) -> Result<Vec<Value>> {
        // Only the plugin refuses a template without an offering, so each request has reached both of its webhooks.
        let template = json!({
            "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta3",
            "kind": "CloudStackMachineTemplate",
            "metadata": {"name": "refused"},
            "spec": {"template": {"spec": {"offering": {}, "template": {"name": "ubuntu"}}}},
        });
        let request = || async {
            match self.system.create(&template).await {
                Err(error) if format!("{error:#}").contains("denied the request") => Ok(()),
                other => bail!("an admission request ended with {other:?}"),
            }
        };
        wait::until("admission", request).await?;
        let (before, mut count) = (self.pods().await?, 0);
        let stream = async {
            loop {
                if let Err(error) = request().await {
                    break error;
                }
                count += 1;
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        let rolling = async {
            self.shell.run(script).await?;
            self.settled().await
        };
        let after = tokio::select! {
            error = stream => return Err(error),
            after = rolling => after?,
        };
        ensure!(after.iter().all(|new| before.iter().all(|old| name(old) != name(new))), "a pod was not replaced");
        println!("        {count} admission requests were answered");
        Ok(after)
    }

    /// Creates a cluster with one running Machine, in a namespace of its own.
    async fn create_cluster(&self, name: &str) -> Result<(Site, Kube)> {
        let kube = self.plane.namespace(name).await?;
        let site = Site::on(self.cloud.clone(), &self.plane, &CloudStack, &kube).await?;
        let url = format!("http://{CLOUD_HOST}:{CLOUD_PORT}/client/api");
        kube.patch("Secret", CREDENTIALS, json!({"stringData": {"api-url": url}})).await?;
        let example = self.shell.path(&format!(".local/lib/capwasm/examples/{PROVIDER}/cluster.yaml"));
        site.create_cluster(name, example, &[("WORKER_MACHINE_COUNT", "0"), ("CLOUDSTACK_NETWORK_NAME", name)]).await?;
        kube.wait_for_machines(1, "Running").await?;
        Ok((site, kube))
    }

    pub async fn create_and_delete_a_cluster(&self, name: &str) -> Result<()> {
        let (site, kube) = self.create_cluster(name).await?;
        let has_server = || async {
            anyhow::Ok(site.simulator().servers().await?.iter().any(|server| server.name.starts_with(name)))
        };
        ensure!(has_server().await?, "the cloud has no server of {name}");
        kube.delete("Cluster", name).await?;
        kube.wait_until_gone("Cluster", name).await?;
        ensure!(!has_server().await?, "the server of {name} is left");
        Ok(())
    }

    /// Creates the cluster `kept` while `meanwhile` runs, which must leave nothing in the cloud.
    pub async fn create_kept(&self, meanwhile: impl Future<Output = Result<()>>) -> Result<Kept> {
        let ((site, kube), ()) = tokio::try_join!(self.create_cluster("kept"), meanwhile)?;
        Ok(Kept { kube, resources: site.simulator().created().await?, _site: site })
    }

    /// After an uninstall: the cloud and the objects are as they were, and nothing waits for the host any more.
    pub async fn check_left_alone(&self, kept: &Kept) -> Result<()> {
        self.system.wait_for_list("Pod", <[Value]>::is_empty).await?;
        let cloud = self.cloud.simulator().expect("CloudStack is simulated");
        assert_eq!(cloud.created().await?, kept.resources);
        assert_eq!(cloud.servers().await?.len(), 1);
        for kind in ["Cluster", "CloudStackCluster", "Machine", "CloudStackMachine"] {
            let objects = kept.kube.list(kind).await?;
            ensure!(objects.len() == 1 && objects[0]["metadata"]["deletionTimestamp"].is_null(), "{objects:?}");
        }
        let secret = kept.kube.get("Secret", CREDENTIALS).await?;
        ensure!(items(&secret["metadata"]["finalizers"]).is_empty(), "{}", secret["metadata"]);
        for crd in self.system.list_labelled(CRD, "wasm.cluster.x-k8s.io/plugin").await? {
            ensure!(crd["spec"]["conversion"]["strategy"] == "None", "{} needs the host", name(&crd));
        }
        let kinds = "wasmproviders,mutatingwebhookconfigurations,validatingwebhookconfigurations,clusterroles,\
            clusterrolebindings,roles,rolebindings,serviceaccounts,services,deployments,poddisruptionbudgets,jobs";
        let left = self.system.kubectl(&["get", kinds, "--output=name"]).await?;
        let left = Vec::from_iter(left.lines().filter(|object| object.contains("wasm")));
        ensure!(left.is_empty(), "{left:?} are left");
        Ok(())
    }

    /// What an uninstall has to undo must be there before it.
    pub async fn check_depends_on_host(&self, kept: &Kept) -> Result<()> {
        kept.kube.wait_for("Secret", CREDENTIALS, |secret| secret["metadata"]["finalizers"].is_array()).await?;
        let crd = "cloudstackmachines.infrastructure.cluster.x-k8s.io";
        self.system.wait_for(CRD, crd, |crd| crd["spec"]["conversion"]["strategy"] == "Webhook").await.map(drop)
    }
}
