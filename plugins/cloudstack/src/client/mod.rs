//! CloudStack's API. Nothing here knows of Kubernetes.

mod catalog;
mod dependents;
mod error;
mod firewall;
mod identity;
mod jobs;
mod kubernetes;
mod listings;
mod machines;
mod networks;
mod reads;
pub mod records;
mod reply;
mod signing;

pub use catalog::{Wanted, the_only};
pub use error::{Error, Result};
pub use firewall::Direction;
pub use identity::{Caller, Tenant};
pub use kubernetes::{Entry, NewEntry};
pub use listings::Sort;
pub use machines::{Deployment, Room};
pub use networks::{NewBalancerRule, NewNetwork, Taggable};
pub use reads::reads;
pub use signing::Keys;

use capwasm_sdk::jiff::SignedDuration;
use capwasm_sdk::paging::{self, OffsetPage};
use capwasm_sdk::{Stop, cache, http, system};
use records::Record;
use reply::{ApiError, Reply};
use signing::Command;

/// Servers that enforce timestamps refuse an expiry more than 15 minutes ahead.
const SIGNATURE_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const URL_ADVICE: &str = "check that api-url is the API's whole address, which usually ends in /client/api";

#[derive(Clone)]
pub struct Client {
    url: String,
    verifies_tls: bool,
    own_keys: Keys,
    /// An account's keys to sign with in their place, and the cache entry that holds them.
    borrowed: Option<(Keys, String)>,
    project_id: Option<String>,
}

impl Client {
    pub fn new(url: String, keys: Keys, verifies_tls: bool) -> Self {
        Self { url, verifies_tls, own_keys: keys, borrowed: None, project_id: None }
    }

    /// Tells clouds apart without showing the URL, which is from a Secret.
    pub fn cloud_id(&self) -> String {
        cache::key(&[&self.url])
    }

    /// Is the same for clients that see the same resources.
    pub fn scope(&self) -> String {
        cache::key(&[&self.url, &self.keys().apikey, self.project_id.as_deref().unwrap_or_default()])
    }

    /// The same project, reached with the Secret's own keys.
    pub fn with_own_keys(&self) -> Self {
        Self { borrowed: None, ..self.clone() }
    }

    pub fn has_borrowed_keys(&self) -> bool {
        self.borrowed.is_some()
    }

    fn keys(&self) -> &Keys {
        self.borrowed.as_ref().map_or(&self.own_keys, |(keys, _)| keys)
    }

    /// A command that acts inside the project, if there is one.
    fn scoped(&self, name: &'static str) -> Command {
        Command::new(name).maybe("projectid", self.project_id.as_ref())
    }

    /// The inner error is the server's refusal; the outer one is a failure to get its answer.
    fn try_send(&self, command: &Command) -> Result<Result<Reply, ApiError>> {
        let text = command.signed(self.keys(), system::now() + SIGNATURE_LIFETIME);
        let request = if command.is_read() {
            http::Request::get(&format!("{}?{text}", self.url))
        } else {
            http::Request::post(&self.url).body("application/x-www-form-urlencoded", text)
        };
        let trust = if self.verifies_tls { http::Trust::default() } else { http::Trust::unchecked() };
        let response = request.trust(trust).operation(command.name).send().map_err(Error::Http)?;
        match Reply::open(&response.body) {
            Some(Err(error)) => Ok(Err(error)),
            Some(Ok(reply)) if response.status == 200 => Ok(Ok(reply)),
            _ => Err(match (response.status, response.error_for_status()) {
                (400 | 401 | 403 | 406.., Err(stop)) => Error::Other(stop.context(command.name)),
                (status, _) => {
                    unexpected(command, format!("it has status {status}, and is not CloudStack's; {URL_ADVICE}"))
                }
            }),
        }
    }

    fn send(&self, command: &Command) -> Result<Reply> {
        self.try_send(command)?.map_err(|error| self.refusal(command, error))
    }

    fn refusal(&self, command: &Command, error: ApiError) -> Error {
        match &self.borrowed {
            None if error.is_bad_signature() => {
                let also = "CloudStack also says so if it lacks the command, or if the two clocks are far apart";
                return Error::Other(Stop::credentials_rejected(format!("{}: {error}. {also}", command.name)));
            }
            Some((_, entry)) if error.is_bad_signature() => cache::remove(entry),
            _ => {}
        }
        Error::Refused(command.name, error)
    }

    fn list<R: Record>(&self, command: Command) -> Result<Vec<R>> {
        let read = |command: &Command| -> Result<(Vec<R>, usize)> {
            let reply = self.send(command)?;
            Ok((reply.rows(R::KEY).map_err(|error| unexpected(command, error))?, reply.count()))
        };
        let (items, count) = read(&command)?;
        // The server's page size is a setting, and asking for more is an error, so the first page tells it.
        let largest = items.len();
        let mut first = Some(OffsetPage { items, has_more: (1..count).contains(&largest) });
        let all = paging::by_offset(R::id, |offset| {
            if first.is_some() {
                return Ok(first.take());
            }
            // Pages begin at multiples of their size, so the size is chosen that reaches furthest past the offset.
            let size = (1..=largest).max_by_key(|size| size - offset % size).unwrap_or(1);
            let page = offset / size + 1;
            let (rows, count) = read(&command.clone().with("page", page).with("pagesize", size))?;
            let has_more = rows.len() == size && page * size < count;
            Ok(Some(OffsetPage { items: rows.into_iter().skip(offset % size).collect(), has_more }))
        });
        all.map(Option::unwrap_or_default).map_err(|stop| Error::Other(stop.context(command.name)))
    }

    /// The entity of that ID, or `None` if the server says that there is none.
    fn get<R: Record>(&self, command: Command, id: &str) -> Result<Option<R>> {
        let command = command.with("id", id);
        let rows: Vec<R> = match self.try_send(&command)? {
            Ok(reply) => reply.rows(R::KEY).map_err(|error| unexpected(&command, error))?,
            Err(error) if error.is_unknown_id() => Vec::new(),
            Err(error) => return Err(self.refusal(&command, error)),
        };
        Ok(rows.into_iter().find(|row| row.id().eq_ignore_ascii_case(id)))
    }

    /// The entities of that very name. The server's filters also match parts of names, and ignore case.
    fn named<R: Record>(&self, command: Command, filter: &str, name: &str) -> Result<Vec<R>> {
        let mut rows: Vec<R> = self.list(command.with(filter, name))?;
        rows.retain(|row| row.name().to_lowercase() == name.to_lowercase());
        rows.sort_by(|a, b| a.id().cmp(b.id()));
        Ok(rows)
    }
}

fn unexpected(command: &Command, problem: impl std::fmt::Display) -> Error {
    Error::Other(Stop::transient("UnexpectedReply", format!("the reply to {} cannot be used: {problem}", command.name)))
}
