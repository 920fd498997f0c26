//! Replacing the host under a running fleet.

use std::fs;

use anyhow::{Result, ensure};
use capwasm_artifacts::SHIPPED;
use capwasm_e2e::clusterctl::VERSION;
use capwasm_testbed::{items, wait};
use serde_json::Value;
use sha2::{Digest, Sha256};

use capwasm_e2e::fleet::Fleet;
use capwasm_e2e::fleet::management::{HOST_NAMESPACE, Management};
use capwasm_e2e::fleet::replica::Replica;

/// The one plugin that the next release changes, since each changed file has to be compiled.
const CHANGED: &str = "ionos";
/// A custom section called `next`, which changes the digest and nothing else.
const MARK: &[u8] = b"\x00\x05\x04next";

pub async fn by_rolling(fleet: &Fleet, management: &mut Management) -> Result<()> {
    let current = fs::read(capwasm_artifacts::plugin(CHANGED))?;
    for wasm in [&[&current, MARK].concat(), &current] {
        // As a Deployment does: the old replica goes once the new one is ready.
        let successor = Replica::start(&management.plane, Some((CHANGED, wasm))).await?;
        std::mem::replace(&mut management.replica, successor).stop().await?;
        let digest =
            format!("sha256:{}", String::from_iter(Sha256::digest(wasm).iter().map(|byte| format!("{byte:02x}"))));
        management.kube.wait_for("WasmProvider", CHANGED, |grant| grant["status"]["digest"] == digest).await?;
        fleet.is_intact_on(management).await?;
    }
    Ok(())
}

pub async fn by_clusterctl(fleet: &Fleet, management: &mut Management) -> Result<()> {
    let next = publish_next_release(management)?;
    let (grants, system) = (management.grants().await?, management.kube.in_namespace(HOST_NAMESPACE));
    // clusterctl scales the Deployment to zero first, and waits for that.
    management.replica.stop().await?;
    for version in [&next, VERSION] {
        management.follow("upgrading.md", "With clusterctl", &[("VERSION", version)]).await?;
        let deployment = system.get("Deployment", "capwasm").await?;
        assert_eq!(
            deployment["spec"]["template"]["spec"]["containers"][0]["image"],
            format!("localhost/capwasm:{version}")
        );
        assert_eq!(system.get("Provider", "infrastructure-capwasm").await?["version"], version);
        assert_eq!(management.grants().await?, grants);
    }
    management.plane.wait_for_aggregated_roles().await?;
    management.replica = Replica::start(&management.plane, None).await?;
    fleet.is_intact_on(management).await?;
    wait_for_admission(management).await
}

/// clusterctl deletes the two configurations and makes them again, empty.
async fn wait_for_admission(management: &Management) -> Result<()> {
    wait::until("the webhooks to be registered again", || async {
        let validating: Value = management.kube.get("ValidatingWebhookConfiguration", "capwasm").await?;
        // One more is the host's own, for grants.
        ensure!(items(&validating["webhooks"]).len() == SHIPPED.len() + 1, "{validating}");
        Ok(())
    })
    .await
}

/// The same components, with the next patch release's image.
fn publish_next_release(management: &Management) -> Result<String> {
    let patch = env!("CARGO_PKG_VERSION_PATCH").parse::<u32>()? + 1;
    let next = format!("v{}.{}.{patch}", env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"));
    let [old, new] = [VERSION, &next].map(|version| management.repositories.release(version));
    fs::create_dir(&new)?;
    for file in ["metadata.yaml", "infrastructure-components.yaml"] {
        let text = fs::read_to_string(old.join(file))?;
        fs::write(new.join(file), text.replace(&format!("capwasm:{VERSION}"), &format!("capwasm:{next}")))?;
    }
    Ok(next)
}
