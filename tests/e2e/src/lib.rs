//! What the end-to-end tests share, beyond the testbed.

pub mod clusterctl;
pub mod cosign;
pub mod fleet;
pub mod manual;
pub mod provider_page;
pub mod proxy;
pub mod stub;
pub mod toy;
