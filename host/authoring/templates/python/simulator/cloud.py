"""A stand-in for the cloud. Make it behave like yours, awkward parts included: tests are only as true as this."""

import math
import os
from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

PROVIDER = "{{name}}"
TOKEN = "simulated-api-token"
ZONES = ["north", "south"]
SIZES = ["small", "large"]
BOOT_SECONDS = 2

Json = dict[str, Any]
Reply = tuple[int, Any]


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

    def answer(self, method: str, target: str, authorization: str | None, body: Json) -> Reply:
        if authorization != f"Bearer {TOKEN}":
            return 401, {"error": "the token is not valid"}
        url = urlsplit(target)
        match method, [unquote(part) for part in url.path.split("/")[1:]]:
            case "GET", ["account"]:
                self.count("GetAccount")
                # Each process is an installation of its own.
                return 200, {"id": f"acct-{os.getpid()}"}
            case "GET", ["zones"]:
                self.count("ListZones")
                return 200, {"zones": ZONES}
            case "GET", ["sizes"]:
                self.count("ListSizes")
                return 200, {"sizes": SIZES}
            case "GET", ["servers"]:
                self.count("ListServers")
                wanted, shown = parse_qsl(url.query), map(self.show, self.servers.values())
                return 200, {"servers": [one for one in shown if all(one.get(key) == value for key, value in wanted)]}
            case "POST", ["servers"]:
                self.count("CreateServer", mutation=True)
                return self.create_server(body)
            case "DELETE", ["servers", server_id]:
                self.count("DeleteServer", mutation=True)
                return (204, None) if self.remove("server", server_id) else (404, {"error": "there is no such server"})
            case _:
                return 404, {"error": "there is no such route"}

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

    def count(self, call: str, mutation: bool = False) -> None:
        self.calls[call] += 1
        self.mutations += mutation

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
