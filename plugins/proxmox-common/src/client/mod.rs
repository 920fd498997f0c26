//! Proxmox VE's REST API.

mod agent;
mod config;
mod error;
mod nodes;
mod reads;
mod reply;
mod session;
mod size;
mod storage;
mod tasks;
mod trust;
mod vms;

use capwasm_sdk::prelude::*;
use error::{Attempt, Error};
use reply::Reply;
use serde::de::DeserializeOwned;
pub use {
    agent::Exit,
    config::{Config, Drive, is_name, property},
    nodes::Node,
    reads::reads,
    session::Credentials,
    size::{bytes, is_decimal},
    storage::{Download, NodeStorage, StorageDefinition, Volume},
    tasks::{Task, Upid},
    trust::Trust,
    vms::{Guest, VALID_IDS, Vm},
};

/// The names and values of a request.
#[derive(Default)]
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.push((name.to_owned(), value.to_string()));
    }

    pub fn set_if_some(&mut self, name: &str, value: Option<impl ToString>) {
        self.0.extend(value.map(|value| (name.to_owned(), value.to_string())));
    }

    pub fn one(name: &str, value: impl ToString) -> Self {
        Self(vec![(name.to_owned(), value.to_string())])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Has these keys removed from a VM's configuration.
    pub fn delete<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>) {
        self.set_if_some("delete", Some(Vec::from_iter(keys).join(",")).filter(|keys| !keys.is_empty()));
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key == name)
    }
}

/// One installation, as one user or token.
pub struct Client {
    base: String,
    trust: Trust,
    credentials: Credentials,
}

impl Client {
    pub fn new(endpoint: &str, trust: Trust, credentials: Credentials) -> Self {
        Self { base: http::base_url(endpoint, "/api2/json"), trust, credentials }
    }

    pub fn base_url(&self) -> &str {
        &self.base
    }

    fn request(&self, method: &str, path: &str) -> http::Request {
        http::Request::new(method, &format!("{}{path}", self.base))
    }

    fn call(&self, method: &str, path: &str, parameters: &[(impl AsRef<str>, impl AsRef<str>)]) -> Attempt<Reply> {
        let request = self.request(method, path);
        let request = match method {
            "POST" | "PUT" => request.form(parameters),
            _ => parameters.iter().fold(request, |request, (name, value)| request.query(name.as_ref(), value.as_ref())),
        };
        Ok(Reply::new(method, path, self.send(request)?))
    }

    fn ask(&self, path: &str, parameters: &[(&str, &str)]) -> Attempt<Reply> {
        self.call("GET", path, parameters)
    }

    /// Like [`Client::ask`], but `None` if the node that the request is for does not answer.
    fn ask_node(&self, path: &str, parameters: &[(&str, &str)]) -> Result<Option<Reply>> {
        match self.ask(path, parameters) {
            // The endpoint forwards the request and waits for the node, so a silent node shows as a timeout of the
            // endpoint.
            Err(error) if error.is_unanswered() => Ok(None),
            reply => Ok(Some(reply?).filter(|reply| !reply.is_node_unreachable())),
        }
    }

    fn get<T: DeserializeOwned>(&self, path: &str, parameters: &[(&str, &str)]) -> Result<T> {
        self.ask(path, parameters)?.data()
    }

    /// One field of each entry in a list.
    fn names(&self, path: &str, parameters: &[(&str, &str)], field: &str) -> Result<Vec<String>> {
        let entries: Vec<serde_json::Value> = self.get(path, parameters)?;
        Ok(entries.iter().filter_map(|entry| entry[field].as_str().map(str::to_owned)).collect())
    }
}

fn node_path(node: &str, rest: &str) -> String {
    format!("/nodes/{}{rest}", http::encode(node))
}
