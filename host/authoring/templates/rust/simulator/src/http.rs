//! A JSON API on loopback.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::collections::BTreeMap;
use std::{io, thread};
use tiny_http::{Header, Response, Server};

pub struct Request {
    pub method: String,
    /// Its segments, decoded.
    pub path: Vec<String>,
    pub query: BTreeMap<String, String>,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
    /// Null unless it is JSON.
    pub body: Value,
}

/// A status and a body. Null is no body.
pub type Reply = (u16, Value);

impl Request {
    pub fn is(&self, method: &str, path: &str) -> bool {
        let fits = |(wanted, segment): (&str, &String)| wanted == "*" || wanted == segment;
        self.method == method && path.split('/').count() == self.path.len() && path.split('/').zip(&self.path).all(fits)
    }

    pub fn segments(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

/// Answers requests on a free port, and returns its URL.
pub fn listen(answer: fn(&Request) -> Reply) -> io::Result<String> {
    let server = Server::http("127.0.0.1:0").map_err(io::Error::other)?;
    let url = format!("http://{}", server.server_addr());
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let (status, body) = answer(&read(&mut request));
            let json = Header::from_bytes("Content-Type", "application/json").unwrap();
            // The client may have gone.
            let _ = request.respond(Response::from_data(text(&body)).with_status_code(status).with_header(json));
        }
    });
    Ok(url)
}

pub fn text(body: &Value) -> String {
    if body.is_null() { String::new() } else { body.to_string() }
}

fn read(request: &mut tiny_http::Request) -> Request {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let header = |Header { field, value }: &Header| (field.to_string().to_lowercase(), value.to_string());
    Request {
        method: request.method().to_string(),
        path: path.split('/').skip(1).map(|segment| percent_decode_str(segment).decode_utf8_lossy().into()).collect(),
        query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        headers: request.headers().iter().map(header).collect(),
        body: serde_json::from_reader(request.as_reader()).unwrap_or_default(),
    }
}
