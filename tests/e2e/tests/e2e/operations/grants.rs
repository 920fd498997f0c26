//! Grants are checked when they are applied, and the webhooks' entries come back when they are lost.

use anyhow::{Result, ensure};
use capwasm_e2e::toy::Toy;
use capwasm_testbed::{ControlPlane, Flavor, items, name, wait};
use serde_json::{Value, json};

use crate::operations::{host, provider_has_reason, refusal};

const PROVIDER: &str = "WasmProvider";
const VALIDATING: &str = "ValidatingWebhookConfiguration";

async fn edit(toy: &Toy, spec: Value) -> Result<Value> {
    toy.kube.patch(PROVIDER, "toy", json!({"spec": spec})).await
}

/// The API server takes up a changed configuration a moment later.
async fn wait_for_refusal(toy: &Toy) -> Result<()> {
    let patch = json!({"spec": {"settings": {"defaultZoen": "south"}}}).to_string();
    let arguments = ["patch", PROVIDER, "toy", "--type=merge", "--dry-run=server", "--patch", &patch];
    wait::until("a misspelt setting to be refused", || async {
        let outcome = format!("{:?}", toy.kube.kubectl(&arguments).await);
        ensure!(outcome.contains("spec.settings.defaultZoen: no such setting"), "{outcome}");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_mistake_is_refused_but_nothing_keeps_a_grant_from_being_narrowed() -> Result<()> {
    let plane = ControlPlane::private(Flavor::Light).await?;
    plane.install_host().await?;
    let toy = Toy::ungranted(&plane).await?;
    let mut host = host(&toy).webhooks().start().await?;

    // The first grant is checked against a file that has never run.
    let mut misspelt = toy.grant()?.remove(0);
    misspelt["spec"]["settings"] = json!({"defaultZoen": "south"});
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, misspelt.to_string())?;
    wait::until("the first grant to be refused", || async {
        let outcome = toy.kube.kubectl(&["create", "--dry-run=server", "-f", &file.path().to_string_lossy()]).await;
        ensure!(
            outcome.as_ref().is_err_and(|error| format!("{error:#}").contains(r#"did you mean "defaultZone"?"#)),
            "{outcome:?}"
        );
        Ok(())
    })
    .await?;
    misspelt["metadata"]["name"] = json!("not-here-yet");
    toy.kube.create(&misspelt).await?;
    toy.plane.apply_grant(toy.grant()?).await?;
    provider_has_reason(&toy, "Running").await?;
    assert!(
        refusal(edit(&toy, json!({"endpoints": [{"host": "https://a/"}]})).await).contains("spec.endpoints[0].host")
    );

    for kind in [VALIDATING, "MutatingWebhookConfiguration"] {
        toy.kube.patch(kind, "capwasm", json!({"webhooks": null})).await?;
    }
    toy.kube.wait_for(VALIDATING, "capwasm", |found| items(&found["webhooks"]).len() == 2).await?;
    let has_entry = |found: &Value| found["webhooks"][0]["name"] == "toy.wasm.cluster.x-k8s.io";
    toy.kube.wait_for("MutatingWebhookConfiguration", "capwasm", has_entry).await?;
    wait_for_refusal(&toy).await?;

    let kinds = toy.grant()?.remove(0)["spec"]["kinds"].take();
    edit(&toy, json!({"kinds": items(&kinds)[1..]})).await?;
    provider_has_reason(&toy, "KindNotGranted").await?;

    host.kill().await?;
    edit(&toy, json!({"kinds": kinds, "settings": {"unknown": "x"}})).await?;
    host.restart().await?;
    provider_has_reason(&toy, "InvalidGrant").await?;
    wait_for_refusal(&toy).await?;
    edit(&toy, json!({"endpoints": null})).await?;
    edit(&toy, json!({"settings": null})).await?;
    provider_has_reason(&toy, "Running").await?;

    toy.kube.delete(VALIDATING, "capwasm").await?;
    provider_has_reason(&toy, "WebhookNotRegistered").await?;
    toy.kube.delete(PROVIDER, "toy").await?;
    assert_eq!(Vec::from_iter(toy.kube.list(PROVIDER).await?.iter().map(name)), ["not-here-yet"]);
    Ok(())
}
