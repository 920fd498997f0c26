//! A container's log.

use super::{ApiClient, discovery::escaped, kind_of, malformed};
use capwasm_runtime::call::CallError;
use k8s_openapi::api::core::v1::Pod;
use kube::core::subresource::LogParams;

impl ApiClient {
    /// The last lines of a container's log, or of the one that it wrote before its restart.
    pub async fn pod_log(
        &self,
        namespace: &str,
        pod: &str,
        container: &str,
        previous: bool,
        lines: u32,
    ) -> Result<String, CallError> {
        let (container, tail_lines) = (Some(container.to_owned()), Some(lines.into()));
        let params = LogParams { container, previous, tail_lines, ..LogParams::default() };
        let request = self.collection(&kind_of::<Pod>(), namespace).await?.logs(&escaped(pod), &params);
        self.send(request.map_err(malformed)?).await
    }
}
