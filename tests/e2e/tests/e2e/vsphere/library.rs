//! Real Cluster API runs a cluster from a content library, on a datastore cluster.

use anyhow::{Context, Result};
use capwasm_testbed::{ControlPlane, Flavor, Site, providers::VSphere};
use serde_json::json;

#[tokio::test]
async fn a_cluster_runs_from_a_content_library_on_a_datastore_cluster() -> Result<()> {
    let plane = ControlPlane::shared(Flavor::Full).await?;
    let kube = plane.namespace("library").await?;
    let site = Site::start(&plane, &VSphere, &kube).await?;
    let host = plane.host().plugin("vsphere").namespace(kube.namespace()).start().await?;
    let vcenter = site.simulator();
    vcenter.action("add-datastore-cluster", json!({"name": "fast", "datastores": ["LocalDS_1"]})).await?;
    for kind in ["ovf", "vm-template"] {
        vcenter.action("add-library-item", json!({"library": "images", "name": kind, "type": kind})).await?;
    }

    // The control plane comes from the OVF package, and the worker from the VM template.
    let counts = [("CONTROL_PLANE_MACHINE_COUNT", "1"), ("WORKER_MACHINE_COUNT", "1")];
    let mut objects = site.generate_cluster("shelved", site.example(), &counts).await?;
    let template =
        objects.iter_mut().find(|object| object["kind"] == "VSphereMachineTemplate").context("no template")?;
    let spec = template["spec"]["template"]["spec"].as_object_mut().context("no spec")?;
    spec.remove("datastore");
    let fields = [("contentLibrary", "images"), ("template", "ovf"), ("datastoreCluster", "fast")];
    spec.extend(fields.map(|(field, value)| (field.to_owned(), json!(value))));
    let mut workers = template.clone();
    workers["metadata"]["name"] = json!("workers");
    workers["spec"]["template"]["spec"]["template"] = json!("vm-template");
    for deployment in objects.iter_mut().filter(|object| object["kind"] == "MachineDeployment") {
        deployment["spec"]["template"]["spec"]["infrastructureRef"]["name"] = json!("workers");
    }
    objects.insert(0, workers);
    host.watching(kube.apply_all(&objects)).await?;

    host.watching(kube.wait_for_machines(2, "Running")).await?;
    let vms = vcenter.servers().await?;
    assert_eq!(vms.len(), 2);
    for vm in &vms {
        assert!(vm.details["file"].as_str().is_some_and(|file| file.starts_with("[LocalDS_1]")), "{vm:?}");
        let was_deployed = vm.details["notes"] != "";
        assert_eq!(was_deployed, !vm.name.contains("workers"), "{vm:?}");
    }

    kube.delete("Cluster", "shelved").await?;
    host.watching(kube.wait_until_gone("Cluster", "shelved")).await?;
    site.wait_until_empty().await
}
