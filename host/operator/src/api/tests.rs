use super::*;
use crate::serving::{plain, serve};
use http::{Request, Response, StatusCode};
use std::sync::{Arc, atomic::AtomicUsize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

async fn client_of_new_listener(timeout: Duration) -> (ApiClient, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = kube::Config::new(format!("http://{}", listener.local_addr().unwrap()).parse().unwrap());
    (ApiClient::new("it", config, timeout).unwrap(), listener)
}

async fn get(client: &ApiClient) -> Result<String, CallError> {
    client.send(Request::get("/").body(Vec::new()).unwrap()).await
}

#[tokio::test]
async fn a_separate_client_draws_no_dead_connection_of_anothers_and_gives_up_its_own() {
    let (shared, listener) = client_of_new_listener(Duration::from_secs(30)).await;
    // Each connection answers once, and is then silent.
    tokio::spawn(async move {
        let mut silent = Vec::new();
        while let Ok((mut stream, _)) = listener.accept().await {
            assert_ne!(stream.read(&mut [0; 1024]).await.unwrap(), 0);
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await.unwrap();
            silent.push(stream);
        }
    });
    let separate = shared.separate(Duration::from_secs(1));
    get(&shared).await.unwrap();
    get(&separate).await.unwrap();
    assert!(get(&separate).await.unwrap_err().timed_out);
    get(&separate).await.unwrap();
}

#[tokio::test]
async fn a_request_that_is_throttled_to_the_end_says_so_and_is_known_not_to_have_landed() {
    let (client, listener) = client_of_new_listener(Duration::from_millis(1500)).await;
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    serve(listener, None, move |_| {
        counted.fetch_add(1, Ordering::Relaxed);
        let mut reply: Response<String> = plain(StatusCode::TOO_MANY_REQUESTS, "Too many requests");
        reply.headers_mut().insert(header::RETRY_AFTER, 32.into());
        std::future::ready(reply)
    });
    let error = get(&client).await.unwrap_err();
    assert_eq!((error.code, &*error.message), (ErrorCode::Unreachable, "it refused: Too many requests"));
    assert_eq!(requests.load(Ordering::Relaxed), 1);
}
