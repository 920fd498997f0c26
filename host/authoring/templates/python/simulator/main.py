"""Serves cloud.py on loopback, beside the control protocol by which capwasm's harness drives it.

It prints both addresses, and ends when its standard input closes.
"""

import argparse
import json
import sys
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from cloud import TOKEN, Cloud, Json, Reply


class Simulator:
    def __init__(self, is_time_virtual: bool) -> None:
        self.is_time_virtual = is_time_virtual
        self.lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        self.cloud = Cloud()
        self.started = time.monotonic()
        self.requests = self.bytes = 0

    def serve_cloud(self, request: BaseHTTPRequestHandler, body: Json) -> Reply:
        status, reply = self.cloud.answer(request.command, request.path, request.headers["authorization"], body)
        self.requests += 1
        self.bytes += int(request.headers.get("content-length", 0)) + len(encode(reply))
        return status, reply

    def serve_control(self, request: BaseHTTPRequestHandler, body: Json) -> Reply:
        match request.command, [unquote(part) for part in request.path.split("/")[1:]]:
            case "GET", ["resources"]:
                return 200, self.cloud.resources()
            case "POST", ["names"]:
                return 200, self.cloud.names()
            case "GET", ["stats"]:
                traffic = {"requests": self.requests, "bytes": self.bytes}
                return 200, {**traffic, "mutations": self.cloud.mutations, "calls": self.cloud.calls}
            case "DELETE", ["resources", kind, resource_id]:
                return (200, {}) if self.cloud.remove(kind, resource_id) else (404, "there is no such resource")
            case "POST", ["actions", "stop"]:
                return (200, {}) if self.cloud.stop(body.get("name", "")) else (404, "there is no such server")
            case "POST", ["reset"]:
                self.reset()
                return 200, {}
            case "POST", ["advance"] if self.is_time_virtual:
                self.cloud.now += body.get("seconds", 0)
                return 200, {}
            case _:
                return 404, f"this simulator has no {request.command} {request.path}"

    def listen(self, serve: Callable[[BaseHTTPRequestHandler, Json], Reply]) -> str:
        simulator = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self) -> None:
                body = decode(self.rfile.read(int(self.headers.get("content-length", 0))))
                with simulator.lock:
                    if not simulator.is_time_virtual:
                        simulator.cloud.now = time.monotonic() - simulator.started
                    status, reply = (400, {"error": "expected a JSON object"}) if body is None else serve(self, body)
                    content = encode(reply)
                self.send_response_only(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"


def decode(content: bytes) -> Json | None:
    try:
        body = json.loads(content or "null")
    except ValueError:
        return None
    return {} if body is None else body if isinstance(body, dict) else None


def encode(reply: object) -> bytes:
    return b"" if reply is None else json.dumps(reply).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--virtual-time", action="store_true", help="move time only on POST /advance")
    simulator = Simulator(parser.parse_args().virtual_time)
    control, endpoint = simulator.listen(simulator.serve_control), simulator.listen(simulator.serve_cloud)
    variables = {"CLOUD_URL": endpoint, "CLOUD_TOKEN": TOKEN}
    print(json.dumps({"control": control, "endpoint": endpoint, "variables": variables}), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
