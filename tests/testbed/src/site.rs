//! One provider's infrastructure, attached to a control plane.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::providers::Provider;
use crate::{
    ControlPlane, Infrastructure, KUBERNETES_VERSION, Kube, Simulator, Variables, free_endpoint, variables, wait,
};

/// A provider's running infrastructure, serving one namespace. It stops when this is dropped.
pub struct Site {
    provider: &'static dyn Provider,
    infrastructure: Arc<dyn Infrastructure>,
    kube: Kube,
}

impl Site {
    /// Starts the infrastructure, grants the plugin its use, prepares the namespace of `kube`, and boots guests there.
    pub async fn start(plane: &ControlPlane, provider: &'static dyn Provider, kube: &Kube) -> Result<Self> {
        let infrastructure = provider.start(plane).await?;
        plane.grant(provider.name(), &infrastructure.variables()).await?;
        Self::on(infrastructure, plane, provider, kube).await
    }

    /// Like [`Self::start`], on an infrastructure that runs already. The grant is left to the caller.
    pub async fn on(
        infrastructure: Arc<dyn Infrastructure>,
        plane: &ControlPlane,
        provider: &'static dyn Provider,
        kube: &Kube,
    ) -> Result<Self> {
        provider.prepare(&*infrastructure, kube).await?;
        Ok(Self::unprepared(infrastructure, plane, provider, kube))
    }

    /// Like [`Self::on`], for a caller that also prepares the namespace itself.
    pub fn unprepared(
        infrastructure: Arc<dyn Infrastructure>,
        plane: &ControlPlane,
        provider: &'static dyn Provider,
        kube: &Kube,
    ) -> Self {
        plane.boot_guests(&infrastructure, Some(kube.namespace()));
        Self { provider, infrastructure, kube: kube.clone() }
    }

    /// The handle on the namespace that it serves.
    pub fn kube(&self) -> &Kube {
        &self.kube
    }

    /// The provider's name.
    pub fn name(&self) -> &'static str {
        self.provider.name()
    }

    /// The infrastructure.
    pub fn infrastructure(&self) -> &Arc<dyn Infrastructure> {
        &self.infrastructure
    }

    /// The simulator. Panics for a provider that has none.
    pub fn simulator(&self) -> &Simulator {
        self.infrastructure.simulator().expect("this provider has a simulator")
    }

    /// The provider's example template.
    pub fn example(&self) -> PathBuf {
        capwasm_artifacts::root().join("examples").join(self.name()).join("cluster.yaml")
    }

    /// Every variable of the example and of upstream's default template, for one control-plane machine and three
    /// workers. Each call has a new control-plane endpoint.
    pub async fn cluster_variables(&self) -> Result<Variables> {
        let mut all = variables([
            ("KUBERNETES_VERSION", KUBERNETES_VERSION),
            ("CONTROL_PLANE_MACHINE_COUNT", "1"),
            ("WORKER_MACHINE_COUNT", "3"),
        ]);
        all.extend(self.infrastructure.variables());
        all.extend(self.provider.cluster_variables(&*self.infrastructure, free_endpoint()?).await?);
        Ok(all)
    }

    /// The objects of a new cluster, from a template and [`Self::cluster_variables`] with `overrides`.
    pub async fn generate_cluster(
        &self,
        name: &str,
        template: impl Into<PathBuf>,
        overrides: &[(&str, &str)],
    ) -> Result<Vec<Value>> {
        let mut all = self.cluster_variables().await?;
        all.extend(variables(overrides.iter().copied()));
        self.kube.generate_cluster(name, &template.into(), &all).await
    }

    /// Applies what [`Self::generate_cluster`] returns.
    pub async fn create_cluster(
        &self,
        name: &str,
        template: impl Into<PathBuf>,
        overrides: &[(&str, &str)],
    ) -> Result<Vec<Value>> {
        self.kube.apply_all(&self.generate_cluster(name, template, overrides).await?).await
    }

    /// Waits until nothing that the provider made or claimed is left.
    pub async fn wait_until_empty(&self) -> Result<()> {
        wait::until(&format!("the {} infrastructure to be empty", self.name()), || async {
            let leftovers = self.infrastructure.leftovers().await?;
            ensure!(leftovers.is_empty(), "{}", leftovers.join(", "));
            Ok(())
        })
        .await
    }
}
