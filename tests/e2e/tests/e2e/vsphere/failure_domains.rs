//! Real Cluster API spreads a control plane over the zones, and each VM lands where its Machine says.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use capwasm_testbed::{ControlPlane, Flavor, Identity, Site, name, providers::VSphere};
use serde_json::{Value, json};

use crate::vsphere::fleet::API_VERSION;

const ZONES: [&str; 3] = ["a", "b", "c"];

/// A compute cluster and a folder, both named after the zone.
async fn zone(site: &Site, zone: &str) -> Result<[Value; 2]> {
    let vcenter = site.simulator();
    vcenter.action("add-compute-cluster", json!({"name": zone})).await?;
    vcenter.action("add-folder", json!({"name": zone})).await?;
    vcenter
        .action("add-tag", json!({"category": "zone", "name": zone, "attachTo": [format!("/DC0/host/{zone}")]}))
        .await?;
    let object =
        |kind, spec| json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": zone}, "spec": spec});
    let domain = json!({
        "region": {"type": "Datacenter", "tagCategory": "region", "name": "north"},
        "zone": {"type": "ComputeCluster", "tagCategory": "zone", "name": zone},
        "topology": {"datacenter": "DC0", "computeCluster": zone},
    });
    let deployment = json!({
        "server": vcenter.variables["VSPHERE_SERVER"],
        "failureDomain": zone,
        "placementConstraint": {"resourcePool": format!("{zone}/Resources"), "folder": zone},
    });
    Ok([object("VSphereFailureDomain", domain), object("VSphereDeploymentZone", deployment)])
}

/// A control plane asks its etcd members before it grows, unless etcd is external. The testbed runs none to ask.
fn use_external_etcd(control_plane: &mut Value) -> Result<[Value; 2]> {
    let external =
        json!({"endpoints": ["https://127.0.0.1:2379"], "caFile": "/ca", "certFile": "/cert", "keyFile": "/key"});
    control_plane["spec"]["kubeadmConfigSpec"]["clusterConfiguration"] = json!({"etcd": {"external": external}});
    let Identity { certificate, key, .. } = Identity::authority()?;
    let data = json!({"tls.crt": certificate, "tls.key": key});
    Ok(["etcd", "apiserver-etcd-client"].map(|purpose| {
        let metadata =
            json!({"name": format!("zoned-{purpose}"), "labels": {"cluster.x-k8s.io/cluster-name": "zoned"}});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
    }))
}

#[tokio::test]
async fn machines_land_in_the_failure_domains_that_core_picks() -> Result<()> {
    let plane = ControlPlane::shared(Flavor::Full).await?;
    let kube = plane.namespace("zones").await?;
    let site = Site::start(&plane, &VSphere, &kube).await?;
    let host = plane.host().plugin("vsphere").start().await?;
    site.simulator().action("add-tag", json!({"category": "region", "name": "north", "attachTo": ["/DC0"]})).await?;
    for name in ZONES {
        host.watching(kube.apply_all(&zone(&site, name).await?)).await?;
    }
    let counts = [("CONTROL_PLANE_MACHINE_COUNT", "3"), ("WORKER_MACHINE_COUNT", "0")];
    let mut objects = site.generate_cluster("zoned", site.example(), &counts).await?;
    for object in &mut objects {
        if object["kind"] == "VSphereCluster" {
            object["spec"]["failureDomainSelector"] = json!({});
        } else if object["kind"] == "KubeadmControlPlane" {
            kube.apply_all(&use_external_etcd(object)?).await?;
        }
    }
    kube.apply_all(&objects).await?;

    let machines = host.watching(kube.wait_for_machines(3, "Running")).await?;
    let (vms, mut picked) = (site.simulator().servers().await?, BTreeSet::new());
    for machine in &machines {
        let zone = machine["spec"]["failureDomain"].as_str().context("core picked no failure domain")?;
        let vm = vms.iter().find(|vm| vm.name == name(machine)).context("the Machine has no VM")?;
        assert_eq!((&vm.details["folder"], &vm.details["computeCluster"]), (&json!(zone), &json!(zone)));
        picked.insert(zone);
    }
    assert_eq!(picked, ZONES.into());

    kube.delete("Cluster", "zoned").await?;
    host.watching(kube.wait_until_gone("Cluster", "zoned")).await?;
    site.wait_until_empty().await
}
