//! The simulated cloud. Make it behave as yours does, above all where yours is awkward: a test can show no more.

use crate::http::{Reply, Request};
use serde_json::{Value, json};

pub const TOKEN: &str = "simulated-api-token";
const SIZES: [&str; 2] = ["small", "large"];
const BOOT_SECONDS: f64 = 2.0;

pub struct Cloud {
    servers: Vec<Server>,
    created: u32,
}

struct Server {
    number: u32,
    /// What it was asked for with.
    fields: Value,
    /// Infinite once it has been stopped.
    runs_from: f64,
    /// It stands for the user's own, and the harness fails a provider that deletes it.
    seeded: bool,
}

/// A call's name for `calls` in a scenario, and what answers it.
pub type Route = (&'static str, fn(&mut Cloud, &Request, f64) -> Reply);

/// By method and path, in which * stands for one segment.
const ROUTES: &[(&str, &str, Route)] = &[
    // Each process is an installation of its own.
    ("GET", "account", ("GetAccount", |_, _, _| (200, json!({"id": format!("acct-{}", std::process::id())})))),
    ("GET", "zones", ("ListZones", |_, _, _| (200, json!({"zones": ["north", "south"]})))),
    ("GET", "sizes", ("ListSizes", |_, _, _| (200, json!({"sizes": SIZES})))),
    ("GET", "servers", ("ListServers", Cloud::list_servers)),
    ("POST", "servers", ("CreateServer", Cloud::create_server)),
    ("DELETE", "servers/*", ("DeleteServer", Cloud::delete_server)),
];

pub fn route(request: &Request) -> Route {
    let found = ROUTES.iter().find(|(method, path, _)| request.is(method, path));
    found.map_or(("Unknown", |_, _, _| error(404, "there is no such call")), |(_, _, route)| *route)
}

/// What a scenario may name. The harness refuses anything else.
pub fn names() -> Value {
    json!({"calls": Vec::from_iter(ROUTES.iter().map(|(_, _, (call, _))| call)), "kinds": ["server"]})
}

pub fn authenticate(request: &Request) -> Result<(), Reply> {
    let is_known = request.headers.get("authorization") == Some(&format!("Bearer {TOKEN}"));
    if is_known { Ok(()) } else { Err(error(401, "the token is wrong")) }
}

impl Cloud {
    pub fn new() -> Self {
        let fields = json!({"name": "bystander", "size": "small"});
        Self { servers: vec![Server { number: 1, fields, runs_from: 0.0, seeded: true }], created: 1 }
    }

    /// Everything that exists. From this the harness knows what was made twice, left behind or wrongly deleted.
    pub fn resources(&self, now: f64) -> Vec<Value> {
        let resource = |server: &Server| {
            json!({
                "kind": "server",
                "id": server.id(),
                "name": server.fields["name"],
                "seeded": server.seeded,
                "providerID": format!("{{name}}://{}", server.id()),
                "running": now >= server.runs_from,
                "details": {"size": server.fields["size"], "zone": server.fields["zone"]},
            })
        };
        self.servers.iter().map(resource).collect()
    }

    /// Removes one of the resources, and says whether it was there.
    pub fn remove(&mut self, kind: &str, id: &str) -> bool {
        kind == "server" && self.servers.extract_if(.., |server| server.id() == id).count() > 0
    }

    /// Switches a server off, as a person might, and says whether it was there.
    pub fn stop(&mut self, name: &Value) -> bool {
        let server = self.servers.iter_mut().find(|server| server.fields["name"] == *name);
        server.map(|server| server.runs_from = f64::INFINITY).is_some()
    }

    fn list_servers(&mut self, request: &Request, now: f64) -> Reply {
        let is_wanted = |view: &Value| request.query.iter().all(|(field, value)| view[field] == *value);
        (200, json!({"servers": Vec::from_iter(self.servers.iter().map(|server| server.view(now)).filter(is_wanted))}))
    }

    fn create_server(&mut self, request: &Request, now: f64) -> Reply {
        let fields = request.body.clone();
        if SIZES.iter().all(|size| fields["size"] != *size) {
            return error(422, &format!("there is no size {}", fields["size"]));
        }
        self.created += 1;
        let server = Server { number: self.created, fields, runs_from: now + BOOT_SECONDS, seeded: false };
        let view = server.view(now);
        self.servers.push(server);
        (201, view)
    }

    fn delete_server(&mut self, request: &Request, _now: f64) -> Reply {
        if self.remove("server", &request.path[1]) { (204, Value::Null) } else { error(404, "there is no such server") }
    }
}

impl Server {
    fn id(&self) -> String {
        format!("srv-{}", self.number)
    }

    fn view(&self, now: f64) -> Value {
        let otherwise = if self.runs_from.is_finite() { "booting" } else { "stopped" };
        json!({
            "id": self.id(),
            "name": self.fields["name"],
            "owner": self.fields["owner"],
            "tag": self.fields["tag"],
            "size": self.fields["size"],
            "state": if now >= self.runs_from { "running" } else { otherwise },
            "address": format!("192.0.2.{}", self.number % 250 + 1),
        })
    }
}

fn error(status: u16, message: &str) -> Reply {
    (status, json!({"error": message}))
}
