//! Anyone in the cluster can reach the webhooks, so their requests have a bound on the memory that they take. Each
//! plugin has its own share, which no other's requests can use up.

use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::{Body, Bytes};
use std::sync::Arc;
use tokio::sync::{Semaphore, SemaphorePermit};

/// The API server's own limit on a request, which bounds any object.
pub const MAX_OBJECT_BYTES: usize = 3 << 20;
/// For all plugins together, beyond their own shares. A list to convert may be far larger than any review.
const COMMON_BYTES: usize = 88 << 20;
/// An admission review holds an object before and after.
const PARSED_BYTES: usize = 2 * MAX_OBJECT_BYTES + (1 << 20);
/// A request up to this size needs no share: a plugin's few slots limit those enough. Most are far smaller.
const SMALL_BYTES: usize = 128 << 10;

pub type Refusal = (StatusCode, String);

/// One plugin's room for requests.
pub struct Bodies {
    buffered: Semaphore,
    common: Arc<Semaphore>,
    /// A spec as a tree may take many times the room of its text.
    parsed: Semaphore,
}

pub fn common_room() -> Arc<Semaphore> {
    Arc::new(Semaphore::new(COMMON_BYTES))
}

/// A request's body, with its share of the memory.
pub struct Admitted<'a> {
    pub bytes: Vec<u8>,
    _shares: [Option<SemaphorePermit<'a>>; 2],
}

impl Bodies {
    pub fn new(common: Arc<Semaphore>) -> Self {
        Self { buffered: Semaphore::new(PARSED_BYTES), common, parsed: Semaphore::new(PARSED_BYTES) }
    }

    /// Only large texts wait for room, so that they do not hold up everyday reviews.
    pub async fn room_to_parse(&self, bytes: usize) -> Option<SemaphorePermit<'_>> {
        if bytes <= SMALL_BYTES { None } else { self.parsed.acquire_many(bytes as u32).await.ok() }
    }

    /// Bytes count as they arrive, so a sender cannot reserve what it does not send. A list is parsed an object at a time.
    pub async fn read(
        &self,
        mut body: impl Body<Data = Bytes> + Unpin,
        is_list: bool,
    ) -> Result<Admitted<'_>, Refusal> {
        let refusal = |status, problem: &str| (status, problem.to_owned());
        let (mut bytes, mut held) = (Vec::new(), [None::<SemaphorePermit>, None]);
        while let Some(frame) = body.frame().await {
            let data = frame
                .map_err(|_| refusal(StatusCode::BAD_REQUEST, "the body broke off"))?
                .into_data()
                .unwrap_or_default();
            if !is_list && bytes.len() + data.len() > PARSED_BYTES {
                return Err(refusal(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "the review is larger than any that the API server sends",
                ));
            }
            let mut rooms = [&self.buffered, &*self.common].into_iter().zip(&mut held);
            match rooms.find_map(|(room, held)| Some((room.try_acquire_many(data.len() as u32).ok()?, held))) {
                Some((share, Some(held))) => held.merge(share),
                Some((share, held)) => *held = Some(share),
                None => return Err(refusal(StatusCode::SERVICE_UNAVAILABLE, "too much is being reviewed at once")),
            }
            bytes.extend_from_slice(&data);
        }
        Ok(Admitted { bytes, _shares: held })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::FutureExt;
    use http_body_util::Full;

    #[tokio::test]
    async fn what_exceeds_the_bound_is_refused_until_earlier_requests_end_but_never_for_another_plugin() {
        let (common, body) = (common_room(), |length: usize| Full::new(Bytes::from(vec![0; length])));
        let [bodies, others] = [(); 2].map(|()| Bodies::new(common.clone()));
        let status = |read: Result<Admitted, Refusal>| read.err().map(|(status, _)| status);
        assert_eq!(status(bodies.read(body(PARSED_BYTES + 1), false).await), Some(StatusCode::PAYLOAD_TOO_LARGE));
        let lists = [
            bodies.read(body(COMMON_BYTES), true).await.unwrap(),
            bodies.read(body(PARSED_BYTES), true).await.unwrap(),
        ];
        assert_eq!(status(bodies.read(body(1), false).await), Some(StatusCode::SERVICE_UNAVAILABLE));
        assert_eq!(status(others.read(body(PARSED_BYTES), false).await), None);
        drop(lists);
        assert_eq!(status(bodies.read(body(PARSED_BYTES), false).await), None);
    }

    #[tokio::test]
    async fn a_plugins_large_reviews_wait_for_each_other_and_no_other_review_does() {
        let [bodies, others] = [(); 2].map(|()| Bodies::new(common_room()));
        let large = [bodies.room_to_parse(MAX_OBJECT_BYTES).await, bodies.room_to_parse(MAX_OBJECT_BYTES).await];
        let mut third = std::pin::pin!(bodies.room_to_parse(MAX_OBJECT_BYTES));
        assert!(third.as_mut().now_or_never().is_none());
        assert!(bodies.read(Full::new(Bytes::from(vec![0; SMALL_BYTES])), false).now_or_never().is_some());
        assert!(bodies.room_to_parse(SMALL_BYTES).now_or_never().is_some());
        assert!(others.room_to_parse(MAX_OBJECT_BYTES).now_or_never().is_some());
        drop(large);
        assert!(third.await.is_some());
    }
}
