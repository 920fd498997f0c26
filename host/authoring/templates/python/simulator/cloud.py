"""A stand-in for the cloud. Make it behave like yours, awkward parts included: tests are only as true as this."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

PROVIDER = "{{name}}"
TOKEN = "simulated-api-token"
ZONES = ["north", "south"]
SIZES = ["small", "large"]
BOOT_SECONDS = 2

Json = dict[str, Any]
Reply = tuple[int, Any]
Handler = Callable[[SplitResult, Json], Reply]


@dataclass
class Server:
    number: int
    name: str
    owner: str | None
    tag: str | None
    size: str
    zone: str | None
    running_at: float  # Infinite once it has been stopped.
    seeded: bool = False

    @property
    def id(self) -> str:
        return f"srv-{self.number}"


class Cloud:
    def __init__(self) -> None:
        self.now = 0.0
        self.calls: Counter[str] = Counter()
        self.mutations = 0
        # Somebody else's server, which must survive every test.
        bystander = Server(1, "bystander", owner=None, tag=None, size="small", zone=None, running_at=0, seeded=True)
        self.servers = {bystander.id: bystander}
        self.last_number = bystander.number

    def routes(self) -> dict[str, tuple[str, Handler]]:
        """Each call by its name in scenarios, with a pattern for its method and path."""
        return {
            # Each process is an installation of its own.
            "GetAccount": ("GET /account", lambda url, body: (200, {"id": f"acct-{os.getpid()}"})),
            "ListZones": ("GET /zones", lambda url, body: (200, {"zones": ZONES})),
            "ListSizes": ("GET /sizes", lambda url, body: (200, {"sizes": SIZES})),
            "ListServers": ("GET /servers", lambda url, body: self.list_servers(url.query)),
            "CreateServer": ("POST /servers", lambda url, body: self.create_server(body)),
            "DeleteServer": ("DELETE /servers/[^/]+", lambda url, body: self.delete_server(url.path.split("/")[-1])),
        }

    def names(self) -> Json:
        """What a scenario may name. The harness refuses anything else."""
        return {"calls": list(self.routes()), "kinds": ["server"]}

    def answer(self, method: str, target: str, authorization: str | None, body: Json) -> Reply:
        if authorization != f"Bearer {TOKEN}":
            return 401, {"error": "the token is not valid"}
        url = urlsplit(target)
        for call, (pattern, handle) in self.routes().items():
            if re.fullmatch(pattern, f"{method} {url.path}"):
                self.calls[call] += 1
                self.mutations += method != "GET"
                return handle(url, body)
        return 404, {"error": "there is no such route"}

    def list_servers(self, query: str) -> Reply:
        wanted, shown = parse_qsl(query), map(self.show, self.servers.values())
        return 200, {"servers": [one for one in shown if all(one.get(key) == value for key, value in wanted)]}

    def delete_server(self, server_id: str) -> Reply:
        return (204, None) if self.remove("server", unquote(server_id)) else (404, {"error": "there is no such server"})

    def create_server(self, body: Json) -> Reply:
        size = body.get("size", "")
        if size not in SIZES:
            return 422, {"error": f'there is no size "{size}"'}
        self.last_number += 1
        name, owner, tag, zone = body.get("name", ""), body.get("owner"), body.get("tag"), body.get("zone")
        server = Server(self.last_number, name, owner, tag, size, zone, running_at=self.now + BOOT_SECONDS)
        self.servers[server.id] = server
        return 201, self.show(server)

    def show(self, server: Server) -> Json:
        otherwise = "booting" if math.isfinite(server.running_at) else "stopped"
        return {
            "id": server.id,
            "name": server.name,
            "owner": server.owner,
            "tag": server.tag,
            "size": server.size,
            "state": "running" if self.now >= server.running_at else otherwise,
            "address": f"192.0.2.{server.number % 250 + 1}",
        }

    def resources(self) -> list[Json]:
        """Everything that exists, so that the harness can find duplicates and leaks."""
        return [
            {
                "kind": "server",
                "id": server.id,
                "name": server.name,
                "seeded": server.seeded,
                "providerID": f"{PROVIDER}://{server.id}",
                "running": self.now >= server.running_at,
                "details": {"size": server.size, "zone": server.zone},
            }
            for server in self.servers.values()
        ]

    def stop(self, name: str) -> bool:
        """Switches a server off, as a person might, and says whether it was there."""
        server = next((server for server in self.servers.values() if server.name == name), None)
        if server:
            server.running_at = math.inf
        return server is not None

    def remove(self, kind: str, resource_id: str) -> bool:
        return kind == "server" and self.servers.pop(resource_id, None) is not None
