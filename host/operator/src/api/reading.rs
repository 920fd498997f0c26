//! Getting, listing and watching, whole or by metadata.

use super::{ApiClient, JSON, errors, escaped, normalised, request};
use crate::unmanaged::Unmanaged;
use capwasm_contract::{ObjectExt, Selector};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::{CallError, ErrorCode};
use futures::{AsyncBufReadExt, StreamExt, stream::BoxStream};
use http::Method;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use std::time::Duration;

const PAGE_SIZE: usize = 250;
/// What even an empty object costs once it is parsed.
const LEAST_OBJECT_BYTES: usize = 1024;
const WATCH_SECONDS: u64 = 290;
const WATCH_SLACK: Duration = Duration::from_secs(15);

/// How much of an object the server sends.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Whole,
    Metadata,
}

impl Detail {
    fn media_type(self, is_list: bool) -> &'static str {
        match (self, is_list) {
            (Self::Whole, _) => JSON,
            (Self::Metadata, false) => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
            (Self::Metadata, true) => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
        }
    }
}

pub enum WatchEvent {
    Applied(Value),
    Deleted(Value),
    /// Nothing else has happened up to this version.
    Bookmark(u64),
    /// The server no longer has the version asked for.
    Expired,
}

#[derive(Deserialize)]
struct Page {
    metadata: Value,
    /// Parsed one at a time, since a page of JSON trees takes megabytes.
    items: Option<Vec<Box<RawValue>>>,
}

impl ApiClient {
    pub async fn read(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        detail: Detail,
    ) -> Result<Option<Value>, CallError> {
        let path = self.path(kind, namespace, Some(name)).await?;
        match self.about(kind, self.send(Method::GET, &path, detail.media_type(false), None).await) {
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            found => Ok(Some(normalised(kind, found?))),
        }
    }

    /// Hands over each object, and returns the version of the list.
    pub async fn read_all(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
        detail: Detail,
        mut each: impl FnMut(Value),
    ) -> Result<u64, CallError> {
        let mut first = format!("{}?limit={PAGE_SIZE}", self.path(kind, namespace.unwrap_or_default(), None).await?);
        if !selector.is_empty() {
            first += &format!("&labelSelector={}", escaped(&selector.to_string()));
        }
        let (mut path, mut bytes) = (first.clone(), 0);
        loop {
            let page: Page = self.about(kind, self.send(Method::GET, &path, detail.media_type(true), None).await)?;
            for item in page.items.unwrap_or_default() {
                bytes += item.get().len().max(LEAST_OBJECT_BYTES);
                if bytes > self.most_list_bytes {
                    return Err(self.excess(self.most_list_bytes));
                }
                each(normalised(kind, serde_json::from_str(item.get()).map_err(|error| self.garbled(&error))?));
            }
            match page.metadata.text_at("/continue") {
                Some(token) => path = format!("{first}&continue={}", escaped(token)),
                None => return Ok(page.metadata.text_at("/resourceVersion").and_then(|v| v.parse().ok()).unwrap_or(0)),
            }
        }
    }

    /// What happens after a version. The stream ends after a few minutes, also if the connection has silently died.
    pub async fn watch<'a>(
        &'a self,
        kind: &'a ApiKind,
        namespace: Option<&str>,
        detail: Detail,
        after: u64,
    ) -> Result<BoxStream<'a, Result<WatchEvent, CallError>>, CallError> {
        let path = self.path(kind, namespace.unwrap_or_default(), None).await?;
        let path = format!(
            "{path}?watch=true&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={after}"
        );
        let opening = request(Method::GET, &path, detail.media_type(false), None)?;
        let body = match self.patiently(opening, |request| self.client.request_stream(request)).await? {
            Err(kube::Error::Api(status)) if status.code == 410 => {
                return Ok(futures::stream::iter([Ok(WatchEvent::Expired)]).boxed());
            }
            opened => self.about(kind, opened.map_err(|error| self.failure(&error)))?,
        };
        let lines = body.lines().take_until(tokio::time::sleep(Duration::from_secs(WATCH_SECONDS) + WATCH_SLACK));
        Ok(lines.map(|line| self.event(kind, &line.map_err(|error| self.garbled(&error))?)).boxed())
    }

    fn event(&self, kind: &ApiKind, line: &str) -> Result<WatchEvent, CallError> {
        #[derive(Deserialize)]
        struct Line {
            r#type: String,
            object: Unmanaged,
        }
        let Line { r#type, object } = serde_json::from_str(line).map_err(|error| self.garbled(&error))?;
        match r#type.as_str() {
            "ADDED" | "MODIFIED" => Ok(WatchEvent::Applied(normalised(kind, object))),
            "DELETED" => Ok(WatchEvent::Deleted(normalised(kind, object))),
            "BOOKMARK" => Ok(WatchEvent::Bookmark(object.0.version())),
            _ if object.0["code"] == 410 => Ok(WatchEvent::Expired),
            _ => Err(errors::from_status(&self.name, &serde_json::from_value(object.0).unwrap_or_default())),
        }
    }
}
