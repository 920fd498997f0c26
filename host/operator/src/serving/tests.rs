use super::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::{net::TcpStream, sync::Semaphore};

async fn ask(stream: &mut TcpStream, path: &str) {
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes()).await.unwrap();
}

async fn answer(stream: &mut TcpStream) -> String {
    let mut text = String::new();
    while !text.ends_with("ok\n") {
        text.push(stream.read_u8().await.unwrap().into());
    }
    text
}

#[tokio::test]
async fn a_server_that_stops_cuts_no_request_and_tells_busy_connections_that_they_end() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, release) = (listener.local_addr().unwrap(), Arc::new(Semaphore::new(0)));
    let held = release.clone();
    let server = serve(listener, None, move |request: Request<Incoming>| {
        let held = held.clone();
        async move {
            if request.uri().path() == "/slow" {
                drop(held.acquire().await);
            }
            plain(StatusCode::OK, "ok")
        }
    });
    let connect = async || TcpStream::connect(address).await.unwrap();
    let (mut idle, mut busy, mut slow) = (connect().await, connect().await, connect().await);
    ask(&mut slow, "/slow").await;
    for stream in [&mut idle, &mut busy] {
        ask(stream, "/").await;
        assert!(!answer(stream).await.contains("connection: close"));
    }

    let clients = async {
        for stream in [&mut busy, &mut connect().await] {
            ask(stream, "/").await;
            assert!(answer(stream).await.contains("connection: close"));
        }
        assert_eq!(idle.read(&mut [0]).await.unwrap(), 0);
        release.add_permits(1);
        answer(&mut slow).await;
    };
    let stopping = async {
        server.stop().await;
        assert_eq!(release.available_permits(), 1, "it did not wait for the slow request");
    };
    tokio::join!(biased; stopping, clients);
}

#[tokio::test]
async fn a_client_that_paused_before_the_stop_still_gets_its_next_answer() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let server = serve(listener, None, |_| async { plain(StatusCode::OK, "ok") });
    ask(&mut client, "/").await;
    answer(&mut client).await;
    *locked(&server.last_request) = Some(Instant::now() - QUIET);

    tokio::join!(biased; server.stop(), async {
        tokio::time::sleep(QUIET / 10).await;
        ask(&mut client, "/").await;
        assert!(answer(&mut client).await.contains("connection: close"));
    });
}
