//! Probes and metrics.

use crate::environment::World;
use crate::serving::{bind, plain, serve, tls, typed};
use capwasm_runtime::call::CallError;
use http::{Request, Response, StatusCode, header};
use hyper::body::Incoming;
use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec, UserInfo};
use k8s_openapi::api::authorization::v1::{NonResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use std::sync::Arc;
use tokio::sync::watch;

const METRICS_PATH: &str = "/metrics";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn start(world: &Arc<World>) -> anyhow::Result<()> {
    if let Some(address) = world.options.health_address {
        let world = world.clone();
        serve(bind(address, "probes").await?, None, move |request| std::future::ready(probe(&world, &request)));
    }
    if let Some(address) = world.options.diagnostics_address {
        let mut tls = None;
        if !world.options.insecure_diagnostics {
            // Self-signed, as in Cluster API's managers: a scraper has no name of the pod's to check.
            let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
            let acceptor =
                tls::acceptor(&made.cert.pem(), &made.signing_key.serialize_pem(), world.options.requires_tls_1_3)?;
            tls = Some(watch::channel(acceptor).1);
        }
        let world = world.clone();
        serve(bind(address, "metrics").await?, tls, move |request| metrics(world.clone(), request));
    }
    Ok(())
}

fn probe(world: &World, request: &Request<Incoming>) -> Response<String> {
    match request.uri().path() {
        "/readyz" if world.is_loading() => plain(StatusCode::SERVICE_UNAVAILABLE, "loading plugins"),
        "/readyz" if world.stopping.is_cancelled() => plain(StatusCode::SERVICE_UNAVAILABLE, "stopping"),
        "/healthz" | "/readyz" => plain(StatusCode::OK, "ok"),
        _ => plain(StatusCode::NOT_FOUND, "try /healthz or /readyz"),
    }
}

async fn metrics(world: Arc<World>, request: Request<Incoming>) -> Response<String> {
    if request.uri().path() != METRICS_PATH {
        return plain(StatusCode::NOT_FOUND, "try /metrics");
    }
    let token =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let verdict = if world.options.insecure_diagnostics { Ok(StatusCode::OK) } else { admit(&world, token).await };
    match verdict {
        Ok(StatusCode::OK) => typed(OPEN_METRICS, world.metrics.text()),
        Ok(refusal) => plain(refusal, "this needs a bearer token that may get the non-resource URL /metrics"),
        Err(error) => {
            tracing::warn!("cannot check who asks for metrics: {error}");
            plain(StatusCode::INTERNAL_SERVER_ERROR, "cannot check the token")
        }
    }
}

async fn admit(world: &World, token: Option<&str>) -> Result<StatusCode, CallError> {
    let Some(token) = token.filter(|token| !token.is_empty()) else { return Ok(StatusCode::UNAUTHORIZED) };
    let spec = TokenReviewSpec { token: Some(token.to_owned()), ..Default::default() };
    let identity = world.scraper_checks.create_typed("", &TokenReview { spec, ..Default::default() }).await?.status;
    let Some(user) =
        identity.filter(|identity| identity.authenticated == Some(true)).and_then(|identity| identity.user)
    else {
        return Ok(StatusCode::UNAUTHORIZED);
    };
    let asked = NonResourceAttributes { verb: Some("get".to_owned()), path: Some(METRICS_PATH.to_owned()) };
    let UserInfo { username: user, uid, groups, extra } = user;
    let spec = SubjectAccessReviewSpec {
        user,
        uid,
        groups,
        extra,
        non_resource_attributes: Some(asked),
        resource_attributes: None,
    };
    let answer = world.scraper_checks.create_typed("", &SubjectAccessReview { spec, ..Default::default() }).await?;
    Ok(if answer.status.is_some_and(|status| status.allowed) { StatusCode::OK } else { StatusCode::FORBIDDEN })
}
