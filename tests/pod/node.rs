//! What makes the testbed's control plane a cluster with one real node.

use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use capwasm_artifacts::build;
use capwasm_testbed::{ControlPlane, Process, condition, log_dir};
use serde_json::{Value, json};

/// The address of the bridge that confine.sh makes.
pub const NODE: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
pub const PODS: &str = "192.0.2.0/24";
pub const PAUSE_IMAGE: &str = "registry.example/pause:1";
/// Beside those that the testbed runs.
const CONTROLLERS: &str = "--controllers=deployment-controller,replicaset-controller,job-controller,\
    disruption-controller,endpointslice-controller,serviceaccount-controller,\
    root-ca-certificate-publisher-controller,persistentvolume-binder-controller";

/// Starts a program, with a log of its name.
pub fn daemon(command: Command) -> Result<Process> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_owned();
    Process::spawn(command, &log_dir().join(name).with_extension("log"))
}

/// Writes a configuration file. JSON is YAML too.
pub fn configuration(name: &str, content: &Value) -> Result<String> {
    let path = log_dir().join(name);
    std::fs::write(&path, format!("{content:#}"))?;
    Ok(path.display().to_string())
}

/// Returns once the Node is ready. containerd trusts the registry whose authority is in `roots`.
pub async fn start(plane: &ControlPlane, roots: &Path) -> Result<Vec<Process>> {
    let (admin, tools) = (plane.admin(), build::tools("kube")?);
    let kube = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(tools.join(program));
        command.arg("--kubeconfig").arg(admin.kubeconfig()).args(arguments);
        daemon(command)
    };
    let authority = format!("--root-ca-file={}", plane.directory().join("ca.crt").display());
    let alone = ["--leader-elect=false", "--secure-port=0"];
    let volume_plugins = "--flex-volume-plugin-dir=/var/lib/volume-plugins";
    let processes = vec![
        containerd(roots)?,
        kube("kube-controller-manager", &[&alone[..], &[CONTROLLERS, &authority, volume_plugins]].concat())?,
        kube("kube-scheduler", &alone)?,
        kube("kube-proxy", &["--config", &configuration("kube-proxy.json", &proxy(admin.kubeconfig()))?])?,
        kube("kubelet", &[&format!("--node-ip={NODE}"), "--config", &configuration("kubelet.json", &kubelet())?])?,
    ];
    capwasm_testbed::wait::until("the Node to be ready", || async {
        processes.iter().try_for_each(Process::ensure_running)?;
        let node = admin.get("Node", "node").await?;
        anyhow::ensure!(condition(&node, "Ready")["status"] == "True", "{}", condition(&node, "Ready"));
        Ok(())
    })
    .await?;
    Ok(processes)
}

fn containerd(roots: &Path) -> Result<Process> {
    let addresses = json!({"type": "host-local", "subnet": PODS, "gateway": NODE});
    let bridge = json!({"type": "bridge", "bridge": "pods", "isDefaultGateway": true, "ipam": addresses});
    std::fs::create_dir(log_dir().join("cni"))?;
    configuration("cni/pods.conflist", &json!({"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}))?;
    let (plugins, file) = (build::tools("node")?.join("../lib/cni"), log_dir().join("containerd.toml"));
    let text = format!(
        r#"version = 2
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{PAUSE_IMAGE}"
        disable_hugetlb_controller = true
        # Lowering a container's OOM score takes a capability that root in a sandbox may lack.
        restrict_oom_score_adj = true
        cni = {{bin_dir = {plugins:?}, conf_dir = {:?}}}
        "#,
        log_dir().join("cni")
    );
    std::fs::write(&file, text)?;
    let mut command = Command::new("containerd");
    command.arg("--config").arg(file).env("SSL_CERT_FILE", roots);
    daemon(command)
}

/// The zeros keep it from changing the machine's settings.
fn proxy(kubeconfig: &Path) -> Value {
    json!({
        "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
        "kind": "KubeProxyConfiguration",
        "clientConnection": {"kubeconfig": kubeconfig},
        "mode": "nftables",
        "clusterCIDR": PODS,
        "oomScoreAdj": 0,
        "conntrack": {"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"},
    })
}

fn kubelet() -> Value {
    json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "cgroupDriver": "cgroupfs",
        "clusterDNS": [NODE],
        "resolvConf": "",
        "podLogsDir": log_dir().join("pods"),
        "volumePluginDir": "/var/lib/volume-plugins",
        // These keep it from changing the machine's settings.
        "protectKernelDefaults": true,
        "makeIPTablesUtilChains": false,
        "oomScoreAdj": 0,
        "maxOpenFiles": 4096,
        // And these from minding the machine's swap, disk and memory.
        "failSwapOn": false,
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"memory.available": "1Mi"},
    })
}
