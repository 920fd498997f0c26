//! `plan`, `orphans` and `check` on a fleet that is well.

use anyhow::{Context, Result};
use capwasm_e2e::fleet::{Fleet, MACHINES, management::Management, simulated};
use capwasm_testbed::{ApiRequest, items, text};
use serde_json::{Value, json};

pub async fn with_nothing_changed(fleet: &Fleet, management: &Management) -> Result<()> {
    // This user may write, and the API server records what it asks for.
    let user = management.plane.host_user()?;
    let plugins = management.replica.host.plugin_dir().to_str().context("the directory's name is not text")?;
    let variables = [("KUBECONFIG", user.kubeconfig.to_str().unwrap_or_default()), ("PLUGINS", plugins)];
    let findings = async |command: &str, status: u8| -> Result<Value> {
        let script = format!("capwasm {command} --plugin-dir $PLUGINS -o json >found.json && echo 0 || echo $?");
        let printed = management.shell(&script, &variables).await?;
        let found = std::fs::read_to_string(management.home().join("found.json"))?;
        assert!(printed.starts_with(&format!("{status}\n")), "{command}: {printed}{found}");
        Ok(serde_json::from_str(&found)?)
    };

    let planned = findings("plan --record recordings", 0).await?;
    assert!(planned["objects"].as_u64() > Some(MACHINES as u64), "{planned}");
    management
        .shell("set -- recordings/*_IonosCloudMachine_*; capwasm plugin replay $PLUGINS/ionos.wasm $1", &variables)
        .await?;
    // One of the simulated Proxmox nodes is offline.
    let listed = findings("orphans", 3).await?;
    assert_eq!(listed["objects"], fleet.sites.len());
    assert!(
        items(&listed["findings"]).iter().all(|one| one["type"] == "unchecked" && one["plugin"] == "proxmox"),
        "{listed}"
    );

    let mut manifests = Vec::new();
    // To write an IONOS cluster, the testbed reserves an IP block, which would count as a change.
    for site in simulated(&fleet.sites).filter(|site| site.name() != "ionos") {
        manifests.extend(site.generate_cluster(&format!("new-{}", site.name()), site.example(), &[]).await?);
    }
    let write = |all: &[Value]| {
        std::fs::write(management.home().join("new.yaml"), json!({"kind": "List", "items": all}).to_string())
    };
    write(&manifests)?;
    findings("check -f new.yaml -n $NAMESPACE", 0).await?;
    let template = manifests.iter_mut().find(|one| one["kind"] == "VSphereMachineTemplate").context("no template")?;
    let spec = &mut template["spec"]["template"]["spec"];
    let datastore = text(&spec["datastore"]).to_owned();
    (spec["datastore"], spec["numCPUs"], spec["memoryMB"]) = (json!(format!("{datastore}x")), json!("two"), json!(1));
    write(&manifests)?;
    let checked = findings("check -f new.yaml -n $NAMESPACE", 3).await?;
    let fields = Vec::from_iter(items(&checked["findings"]).iter().map(|one| text(&one["field"])));
    assert_eq!(
        fields,
        ["datastore", "memoryMB", "numCPUs"].map(|field| format!("spec.template.spec.{field}")),
        "{checked}"
    );
    assert!(text(&checked["findings"][0]["message"]).contains("did you mean"), "{checked}");

    let requests = user.requests()?;
    assert!(!requests.is_empty() && !requests.iter().any(ApiRequest::is_write), "{requests:?}");
    fleet.is_untouched().await
}
