//! The toy's cloud, and what it has seen.

use std::sync::Arc;

use anyhow::{Result, ensure};
use capwasm_testbed::{ControlPlane, Resource, Simulator, Variables, items, manifest, text, wait};
use futures::future::{select_all, try_join_all};
use serde_json::{Value, json};
use tokio::sync::{Mutex, OnceCell, OwnedMutexGuard};

use super::Toy;

const SHARED_CLOUDS: usize = 4;

/// Borrows one of a few clouds that are all granted up front. A grant that changed with each test would wake the
/// objects of every other, and so hide a missing wake-up.
pub(super) async fn borrow(plane: &ControlPlane) -> Result<OwnedMutexGuard<Arc<Simulator>>> {
    static CLOUDS: OnceCell<Vec<Arc<Mutex<Arc<Simulator>>>>> = OnceCell::const_new();
    let start = || async {
        let cloud = Simulator::start("toy").await?;
        plane.apply_grant(grant(&cloud)?).await?;
        anyhow::Ok(Arc::new(Mutex::new(Arc::new(cloud))))
    };
    let clouds = CLOUDS.get_or_try_init(|| try_join_all((0..SHARED_CLOUDS).map(|_| start()))).await?;
    let (cloud, ..) = select_all(clouds.iter().map(|cloud| Box::pin(cloud.clone().lock_owned()))).await;
    cloud.reset().await?;
    Ok(cloud)
}

pub(super) fn grant(cloud: &Simulator) -> Result<Vec<Value>> {
    let mut objects = manifest::read("tests/guests/toy/grant.yaml", &Variables::new())?;
    let port: u16 = cloud.endpoint.rsplit(':').next().unwrap_or_default().parse()?;
    objects[0]["spec"]["endpoints"] = json!([{"host": "127.0.0.1", "port": port}]);
    Ok(objects)
}

impl Toy {
    /// Changes how the cloud behaves.
    pub async fn plan(&self, plan: Value) -> Result<()> {
        self.cloud.action("plan", plan).await.map(drop)
    }

    /// The one server of this name that the provider made.
    pub async fn server(&self, name: &str) -> Result<Resource> {
        let mut servers = self.cloud.servers().await?;
        servers.retain(|server| server.name == name);
        ensure!(servers.len() == 1, "expected one server named {name}, found {servers:?}");
        Ok(servers.remove(0))
    }

    /// Every request to the cloud so far; see the simulators' README.
    pub async fn journal(&self) -> Result<Vec<Value>> {
        Ok(items(&self.cloud.action("journal", json!({})).await?).to_vec())
    }

    /// The requests made on behalf of one object.
    pub async fn requests_for(&self, kind: &str, name: &str) -> Result<Vec<Value>> {
        let tag = format!("{kind}/{}/{name}#", self.kube.namespace());
        let mut requests = self.journal().await?;
        requests.retain(|request| text(&request["trace"]).starts_with(&tag));
        Ok(requests)
    }

    /// Waits until the cloud has had a request so many times.
    pub async fn wait_for_calls(&self, call: &str, count: u64) -> Result<()> {
        wait::until(&format!("{count} {call} requests"), || async {
            let stats = self.cloud.stats().await?;
            ensure!(stats.count(call) >= count, "{stats:?}");
            Ok(())
        })
        .await
    }

    /// Waits until the cloud has seen so many more passes for an object.
    pub async fn wait_for_passes(&self, kind: &str, name: &str, more: usize) -> Result<()> {
        let passes = || async {
            let mut requests = self.requests_for(kind, name).await?;
            requests.dedup_by(|one, other| one["trace"] == other["trace"]);
            anyhow::Ok(requests.len())
        };
        let wanted = passes().await? + more;
        wait::until(&format!("{wanted} passes for {kind} {name}"), || async {
            let seen = passes().await?;
            ensure!(seen >= wanted, "{seen}");
            Ok(())
        })
        .await
    }
}

/// The most requests of a journal that were open at the same time.
pub fn most_at_once(requests: &[Value]) -> usize {
    let open_at = |tick| {
        let is_open = |other: &&Value| other["began"].as_u64() <= tick && other["ended"].as_u64() > tick;
        requests.iter().filter(is_open).count()
    };
    requests.iter().map(|request| open_at(request["began"].as_u64())).max().unwrap_or_default()
}
