//! Looks now and then at what the host relies on and has no right to watch.

use crate::{connect, environment::World, webhooks::registration};
use std::{sync::Arc, time::Duration};
use tokio::sync::watch;

const WEBHOOKS_PERIOD: Duration = Duration::from_secs(10);
const API_SERVERS_PERIOD: Duration = Duration::from_secs(60);

/// Applying the installation's manifests again can empty the admission configurations. This keeps the host's own entry
/// there, and counts their changes, after each of which the plugins look at theirs.
pub async fn follow_webhooks(world: Arc<World>, changes: watch::Sender<usize>) {
    let Some(webhooks) = &world.webhooks else { return std::future::pending().await };
    let (mut terms, mut bundles, mut seen) = (world.leadership.terms(), webhooks.bundles(), None);
    loop {
        let term = *terms.borrow_and_update();
        if let Some(term) = term
            && let Ok(versions) = registration::versions(&*world.cache).await
        {
            let address = webhooks.address();
            let found = (term, versions, address.bundle.clone());
            let is_new_term = seen.as_ref().is_none_or(|(earlier, _, _)| *earlier != term);
            if seen.as_ref() != Some(&found) {
                changes.send_modify(|count| *count += 1);
                match registration::register_grants(&world.fenced_cache(term), &address, is_new_term).await {
                    Ok(()) => seen = Some(found),
                    Err(error) => tracing::warn!("cannot register the webhook that checks WasmProviders yet: {error}"),
                }
            }
        }
        tokio::select! {
            _ = terms.changed() => {}
            Ok(()) = bundles.changed() => {}
            () = tokio::time::sleep(WEBHOOKS_PERIOD) => {}
        }
    }
}

/// Control-plane nodes are replaced, and no wildcard of a grant may lead to the new ones either.
pub async fn follow_api_servers(world: Arc<World>) {
    loop {
        tokio::time::sleep(API_SERVERS_PERIOD).await;
        world.api_server.add(connect::api_server_endpoints(&*world.cache.api).await);
    }
}
