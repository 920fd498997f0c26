//! The cloud's API. Names repeat there and each create makes another server, so a name identifies nothing.

use crate::api::ClusterSpec;
use capwasm_sdk::{descriptor::ReadRule, http::Request, prelude::*};
use serde::Deserialize;
use serde_json::Value;

/// The requests that change nothing. `capwasm check`, `plan` and `orphans` send no others.
pub fn reads() -> Vec<ReadRule> {
    vec![ReadRule::new("GET", "/**")]
}

pub struct Cloud {
    url: String,
    token: String,
}

#[derive(Deserialize)]
pub struct Server {
    pub id: String,
    pub name: String,
    pub state: String,
    pub address: String,
    /// The mark of the machine that it was made for.
    pub owner: Option<String>,
    /// That machine's creation token.
    pub tag: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    id: String,
}

#[derive(Deserialize)]
struct Servers {
    servers: Vec<Server>,
}

#[derive(Deserialize)]
struct Sizes {
    sizes: Vec<String>,
}

#[derive(Deserialize)]
struct Zones {
    zones: Vec<String>,
}

impl Cloud {
    pub fn of(cluster: &ClusterSpec) -> Result<Self> {
        let secret = Api::<Secret>::local().require(&cluster.credentials_secret)?;
        Ok(Self { url: http::base_url(&cluster.url, ""), token: secret.require_word("token")? })
    }

    /// What the URL and the token lead to. It stays the same when either is replaced.
    pub fn installation(&self) -> Result<String> {
        Ok(self.request("GET", "account").send()?.error_for_status()?.json::<Account>()?.id)
    }

    pub fn zones(&self) -> Result<Vec<String>> {
        Ok(self.request("GET", "zones").send()?.error_for_status()?.json::<Zones>()?.zones)
    }

    pub fn sizes(&self) -> Result<Vec<String>> {
        Ok(self.request("GET", "sizes").send()?.error_for_status()?.json::<Sizes>()?.sizes)
    }

    pub fn all_servers(&self) -> Result<Vec<Server>> {
        Ok(self.request("GET", "servers").send()?.error_for_status()?.json::<Servers>()?.servers)
    }

    /// Those with this `id` or `owner`, oldest first. A reply that cannot be read is an error, never an empty list.
    pub fn servers(&self, field: &str, value: &str) -> Result<Vec<Server>> {
        Ok(self.request("GET", "servers").query(field, value).send()?.error_for_status()?.json::<Servers>()?.servers)
    }

    pub fn create_server(&self, fields: &Value) -> Result<Server> {
        let reply = self.request("POST", "servers").json(fields).send()?;
        if reply.status == 422 {
            let refusal: Value = reply.json()?;
            return Err(Stop::permanent("InvalidSpec", refusal["error"].as_str().unwrap_or("the cloud refuses it")));
        }
        let server: Server = reply.error_for_status()?.json()?;
        log::event("ServerCreated", &format!("created server {}", server.id));
        Ok(server)
    }

    pub fn delete_server(&self, server: &Server) -> Result<()> {
        let reply = self.request("DELETE", &format!("servers/{}", http::encode(&server.id))).send()?;
        if reply.status != 404 {
            reply.error_for_status()?;
            log::event("ServerDeleted", &format!("deleted server {}", server.id));
        }
        Ok(())
    }

    fn request(&self, method: &str, path: &str) -> Request {
        Request::new(method, &format!("{}/{path}", self.url)).bearer(&self.token)
    }
}
