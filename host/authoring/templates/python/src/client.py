"""The cloud's wire protocol. Replace this with your cloud's, and simulator/cloud.py with it."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from wit_world.imports import http

from host import CredentialsRejected, Json, Permanent, Transient

T = TypeVar("T")


@dataclass(frozen=True)
class Server:
    id: str
    name: str
    state: str
    address: str
    owner: str | None
    tag: str | None

    @staticmethod
    def read(fields: Json) -> "Server":
        return Server(fields["id"], fields["name"], fields["state"], fields["address"], fields["owner"], fields["tag"])


class Cloud:
    def __init__(self, url: str, token: str) -> None:
        url = url.strip().rstrip("/")
        self.url = url if "://" in url else f"https://{url}"
        self.token = token

    def installation(self) -> str:
        """What the URL and the token lead to. It stays the same when either is replaced."""
        return read(self.send("GET", "/account"), lambda reply: str(reply["id"]))

    def zones(self) -> list[str]:
        return read(self.send("GET", "/zones"), lambda reply: list(reply["zones"]))

    def sizes(self) -> list[str]:
        return read(self.send("GET", "/sizes"), lambda reply: list(reply["sizes"]))

    def all_servers(self) -> list[Server]:
        return read(self.send("GET", "/servers"), lambda reply: [Server.read(fields) for fields in reply["servers"]])

    def servers(self, field: str, value: str) -> list[Server]:
        """The servers with this id or owner, oldest first."""
        response = self.send("GET", f"/servers?{field}={quote(value, safe='')}")
        return read(response, lambda reply: [Server.read(fields) for fields in reply["servers"]])

    def create_server(self, body: Json) -> Server:
        """Each call makes another server, even one whose reply is lost."""
        return read(self.send("POST", "/servers", body), Server.read)

    def delete_server(self, server: Server) -> None:
        response = self.send("DELETE", f"/servers/{quote(server.id, safe='')}")
        if response.status != 404:
            check(response)

    def send(self, method: str, path: str, body: Json | None = None) -> http.Response:
        headers = [
            ("authorization", f"Bearer {self.token}"),
            ("content-type", "application/json"),
            # Draw random values inside a call. Code at a module's top level runs only once, during the build.
            ("x-request-id", random.randbytes(8).hex()),
        ]
        content = b"" if body is None else json.dumps(body).encode()
        trust = http.Trust(system_roots=True, ca_bundle=None, thumbprints=[], unchecked=False)
        return http.send(http.Request(method, self.url + path, headers, content, trust, identity=None, operation=None))


def check(response: http.Response) -> None:
    if 200 <= response.status < 300:
        return
    try:
        explanation = str(json.loads(response.body)["error"])
    except (ValueError, KeyError, TypeError):
        explanation = response.reason
    if response.status == 401:
        raise CredentialsRejected("CredentialsRejected", f"the cloud refused the token: {explanation}")
    if response.status == 422:
        raise Permanent("InvalidSpec", explanation)
    raise Transient("CloudError", f"the cloud answered {response.status}: {explanation}")


def read(response: http.Response, parse: Callable[[Any], T]) -> T:
    """A reply that cannot be read is an error. Taking it for "nothing there" would duplicate or leak a server."""
    check(response)
    try:
        return parse(json.loads(response.body))
    except (ValueError, KeyError, TypeError) as error:
        raise Transient("CloudError", f"the cloud's reply cannot be read: {error!r}") from error
