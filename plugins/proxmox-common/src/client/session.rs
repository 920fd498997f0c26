//! Authentication: a token on every request, or a ticket that all calls share.

use super::{Attempt, Client, Error, Reply};
use capwasm_sdk::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Well within the two hours that a ticket lasts.
const TICKET_SECONDS: u32 = 90 * 60;
const LOGIN: &str = "/access/ticket";

pub enum Credentials {
    Token { id: String, secret: String },
    Password { user: String, password: String },
}

impl Credentials {
    /// The token whose ID and secret are under these keys.
    pub fn token(secret: &Object<Secret>, id_key: &str, secret_key: &str) -> Result<Self> {
        let id = secret.require_word(id_key)?.trim_start_matches("PVEAPIToken=").to_owned();
        if !id.contains('@') || !id.contains('!') {
            return Err(secret.invalid(format_args!("must have USER@REALM!NAME under key {id_key}")));
        }
        Ok(Self::Token { id, secret: secret.require_word(secret_key)? })
    }
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    username: String,
    ticket: String,
    #[serde(rename = "CSRFPreventionToken")]
    csrf_token: String,
}

impl Ticket {
    fn from_login(reply: Reply) -> Result<Self> {
        let session: Value = reply.data()?;
        if session.get("NeedTFA").is_some() {
            return Err(Stop::credentials_rejected("the user needs a second factor; use an API token"));
        }
        Self::deserialize(session).map_err(|_| Stop::transient("UnexpectedReply", "the login returned no ticket"))
    }

    fn sign(&self, request: http::Request) -> http::Request {
        log::mask(&self.ticket);
        let cookie = format!("PVEAuthCookie={}", http::encode(&self.ticket));
        request.header("Cookie", &cookie).header("CSRFPreventionToken", &self.csrf_token)
    }
}

impl Client {
    /// Whether Proxmox lets these credentials set what only root may. A token of root's does not count.
    pub fn is_root(&self) -> bool {
        matches!(&self.credentials, Credentials::Password { user, .. } if user == "root@pam")
    }

    /// Whether the credentials have a privilege at a path such as `/pool/a`.
    pub fn has_privilege(&self, path: &str, privilege: &str) -> Result<bool> {
        Ok(self.privileges(path)?.contains_key(privilege))
    }

    /// Each privilege that the credentials have at that path, with whether it holds below it too.
    pub fn privileges(&self, path: &str) -> Result<Map<String, Value>> {
        let by_path: Value = self.get("/access/permissions", &[("path", path)])?;
        Ok(by_path[path].as_object().cloned().unwrap_or_default())
    }

    /// The resource pools on which the credentials have `Pool.Audit`.
    pub fn pools(&self) -> Result<Vec<String>> {
        self.names("/pools", &[], "poolid")
    }

    /// The name that Proxmox puts on this client's tasks.
    pub(super) fn identity(&self) -> Result<String> {
        match &self.credentials {
            Credentials::Token { id, .. } => Ok(id.clone()),
            Credentials::Password { user, password } => Ok(self.ticket(user, password)?.username),
        }
    }

    pub(super) fn send(&self, request: http::Request) -> Attempt<http::Response> {
        let response = match &self.credentials {
            Credentials::Token { id, secret } => {
                self.transmit(request.header("Authorization", &format!("PVEAPIToken={id}={secret}")))?
            }
            Credentials::Password { user, password } => self.send_with_ticket(request, user, password)?,
        };
        if response.status == 401 {
            let message = format!("Proxmox refused the credentials: {}", response.reason);
            return Err(Error::Refused(Stop::credentials_rejected(message)));
        }
        Ok(response)
    }

    fn send_with_ticket(&self, request: http::Request, user: &str, password: &str) -> Attempt<http::Response> {
        let response = self.transmit(self.ticket(user, password)?.sign(request.clone()))?;
        if response.status != 401 {
            return Ok(response);
        }
        cache::remove(&cache::key(&[&self.base, user, password]));
        self.transmit(self.ticket(user, password)?.sign(request))
    }

    fn ticket(&self, user: &str, password: &str) -> Attempt<Ticket> {
        let key = cache::key(&[&self.base, user, password]);
        let cached = || serde_json::from_str(&cache::get(&key)?).ok();
        if let Some(ticket) = cached() {
            return Ok(ticket);
        }
        // One login at a time, so that a wrong password is tried once and not once for each machine.
        lock::acquire(&key).map_err(Error::Refused)?;
        if let Some(ticket) = cached() {
            return Ok(ticket);
        }
        let login = self.request("POST", LOGIN).form(&[("username", user), ("password", password)]);
        let ticket = Ticket::from_login(Reply::new("POST", LOGIN, self.transmit(login)?))
            .map_err(|stop| Error::Refused(stop.doubting_password(password)))?;
        cache::set(&key, &json!(ticket).to_string(), TICKET_SECONDS);
        Ok(ticket)
    }
}
