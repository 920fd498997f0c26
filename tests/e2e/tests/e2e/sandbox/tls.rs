//! Which servers are trusted, and who decides.

use std::net::Ipv4Addr;

use anyhow::Result;
use capwasm_testbed::Identity;
use serde_json::{Value, json};

use crate::sandbox::server::{Server, thumbprint};
use crate::sandbox::steps::{send, with};
use crate::sandbox::trial::Trial;
use crate::sandbox::world::Servers;

fn get(server: &Server, trust: Value) -> Value {
    with(send(&server.url("/")), trust)
}

#[tokio::test]
async fn checks_are_turned_off_only_where_the_grant_allows_it() -> Result<()> {
    let trial = Trial::start().await?;
    let Servers { tls, unchecked, .. } = &trial.world.servers;
    trial.allowed(get(unchecked, json!({"unchecked": true}))).await?;
    let why = "give spec.endpoints[0] a thumbprint, a caBundle or allowUncheckedTLS: true";
    trial.denied(get(tls, json!({"unchecked": true})), why).await?;
    // The connection that the first call left open must not serve a request that wants checks.
    trial.stopped(get(unchecked, json!({})), "Untrusted", "the server's certificate is not trusted").await
}

#[tokio::test]
async fn a_plugin_may_bring_a_thumbprint_or_a_ca_and_a_wrong_one_shows_the_right_one() -> Result<()> {
    let trial = Trial::start().await?;
    let Servers { tls, leaf, authority, .. } = &trial.world.servers;
    let (pin, stranger) = (thumbprint(leaf)?, Identity::authority()?);
    trial.allowed(get(tls, json!({"thumbprints": [pin]}))).await?;
    trial.allowed(get(tls, json!({"caBundle": authority.certificate}))).await?;
    for trust in [json!({"thumbprints": [thumbprint(&stranger)?]}), json!({"caBundle": stranger.certificate})] {
        trial.stopped(get(tls, trust), "Untrusted", &format!("its SHA-256 thumbprint is {pin}")).await?;
    }
    trial.stopped(get(tls, json!({"thumbprints": ["AB:CD"]})), "Invalid", "not a SHA-1 or SHA-256 digest").await
}

#[tokio::test]
async fn the_grants_thumbprint_or_ca_overrides_the_plugins() -> Result<()> {
    let trial = Trial::start().await?;
    let Servers { pinned, mispinned, with_bundle, misnamed, leaf, .. } = &trial.world.servers;
    let outdated = json!({"thumbprints": ["11".repeat(20)]});
    trial.allowed(json!([get(pinned, outdated.clone()), get(with_bundle, outdated)])).await?;
    let anything = json!({"thumbprints": [thumbprint(leaf)?], "unchecked": true});
    trial.stopped(get(mispinned, anything), "Untrusted", "it matches no thumbprint").await?;
    trial
        .stopped(get(misnamed, json!({})), "Untrusted", "this name is not among its subject alternative names")
        .await?;
    assert_eq!((mispinned.requests_with("GET"), misnamed.requests_with("GET")), (0, 0));
    Ok(())
}

#[tokio::test]
async fn a_client_certificate_goes_only_with_the_request_that_brings_it() -> Result<()> {
    let trial = Trial::start().await?;
    let Servers { mutual, authority, .. } = &trial.world.servers;
    let as_client = |Identity { certificate, key }| get(mutual, json!({"certificate": certificate, "key": key}));
    let client = authority.issue(Ipv4Addr::LOCALHOST.into())?;
    trial.allowed(as_client(client.clone())).await?;
    trial.stopped(get(mutual, json!({})), "NoAnswer", &mutual.url(": ")).await?;
    let mismatched = Identity { key: authority.key.clone(), ..client };
    trial.stopped(as_client(mismatched), "Invalid", "client certificate").await?;
    assert_eq!(mutual.requests_with("GET"), 1);
    Ok(())
}

#[tokio::test]
async fn an_entrys_proxy_tunnels_to_a_pinned_server_and_serves_no_other_entry() -> Result<()> {
    let trial = Trial::start().await?;
    let Servers { proxied, pinned, proxy, .. } = &trial.world.servers;
    assert_eq!(trial.allowed(json!([get(proxied, json!({})), get(pinned, json!({}))])).await?, [200, 200]);
    assert_eq!(proxy.tunnels(), [format!("127.0.0.1:{}", proxied.port)]);
    assert_eq!(proxied.connections(), 1);
    Ok(())
}
