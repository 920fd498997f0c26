//! The host's own HTTP servers.

#[cfg(test)]
mod tests;
pub mod tls;

use anyhow::Context;
use capwasm_runtime::locked;
use http::{HeaderValue, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::net::{Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, sleep_until};
use tokio::{net::TcpListener, sync::watch};
use tokio_rustls::TlsAcceptor;

const MAX_BUFFER_BYTES: usize = 64 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Also bounds an idle connection. The API server drops its own after 90 s, so it never sends into one that is closing.
const HEADER_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a server that stops must have had no request before it closes its idle connections. On a busy node, a
/// steady client pauses for more than a second.
const QUIET: Duration = Duration::from_secs(3);
/// How long it waits for that at most.
const LONGEST_DRAIN: Duration = Duration::from_secs(7);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Serving,
    /// Each answer ends its connection, and says so.
    Draining,
    Closing,
}

/// A running server. It goes on when this is dropped.
pub struct Server {
    /// The listener and each connection hold a receiver.
    phase: watch::Sender<Phase>,
    last_request: Arc<Mutex<Option<Instant>>>,
}

impl Server {
    /// Returns once every connection is closed. A client that keeps its connections may send into one just as it is
    /// closed, and then fails. So connections in use are ended by their answers, and the rest once all is quiet.
    pub async fn stop(&self) {
        self.phase.send_replace(Phase::Draining);
        let started = Instant::now();
        // A pause before the stop does not count, since it gave no answer the chance to end a connection.
        let end = || locked(&self.last_request).map(|last| (last.max(started) + QUIET).min(started + LONGEST_DRAIN));
        while let Some(end) = end().filter(|end| *end > Instant::now()) {
            sleep_until(end).await;
        }
        self.phase.send_replace(Phase::Closing);
        self.phase.closed().await;
    }
}

pub async fn bind(address: SocketAddr, purpose: &str) -> anyhow::Result<TcpListener> {
    // "Any address" means both families, as it does in Go, where the machine has both.
    let both = address.ip().is_unspecified().then(|| SocketAddr::from((Ipv6Addr::UNSPECIFIED, address.port())));
    let candidates: Vec<_> = both.into_iter().chain([address]).collect();
    TcpListener::bind(&*candidates).await.with_context(|| format!("cannot listen on {address} for {purpose}"))
}

/// Answers requests in the background.
pub fn serve<Handler, Answer>(
    listener: TcpListener,
    tls: Option<watch::Receiver<TlsAcceptor>>,
    handler: Handler,
) -> Server
where
    Handler: Fn(Request<Incoming>) -> Answer + Clone + Send + 'static,
    Answer: Future<Output = Response<String>> + Send + 'static,
{
    let (sender, phase) = watch::channel(Phase::Serving);
    let server = Server { phase: sender, last_request: Arc::default() };
    let last_request = server.last_request.clone();
    let handler = move |request| {
        *locked(&last_request) = Some(Instant::now());
        handler(request)
    };
    tokio::spawn(async move {
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = closing(phase.clone()) => return,
            };
            let Ok((stream, _)) = accepted else {
                // Out of file descriptors, most likely.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let (tls, handler, phase) = (tls.as_ref().map(|tls| tls.borrow().clone()), handler.clone(), phase.clone());
            tokio::spawn(async move {
                let Some(tls) = tls else { return converse(stream, handler, phase).await };
                match tokio::time::timeout(HANDSHAKE_TIMEOUT, tls.accept(stream)).await {
                    Ok(Ok(stream)) => converse(stream, handler, phase).await,
                    Ok(Err(error)) => tracing::debug!("a TLS handshake failed: {error}"),
                    Err(_) => {}
                }
            });
        }
    });
    server
}

async fn closing(mut phase: watch::Receiver<Phase>) {
    if phase.wait_for(|phase| *phase == Phase::Closing).await.is_err() {
        std::future::pending().await
    }
}

async fn converse<Answer: Future<Output = Response<String>>>(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    handler: impl Fn(Request<Incoming>) -> Answer,
    phase: watch::Receiver<Phase>,
) {
    let closing = closing(phase.clone());
    let service = hyper::service::service_fn(move |request| {
        let (answer, phase) = (handler(request), phase.clone());
        async move {
            let mut answer = answer.await;
            if *phase.borrow() != Phase::Serving {
                answer.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(answer)
        }
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_BUFFER_BYTES);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = &mut connection => return,
        () = closing => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

pub fn plain(status: StatusCode, text: &str) -> Response<String> {
    let mut response = typed("text/plain; charset=utf-8", format!("{text}\n"));
    *response.status_mut() = status;
    response
}

pub fn typed(content_type: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
