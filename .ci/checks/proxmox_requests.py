"""Check each request that the Proxmox simulators recorded, and each reply, against Proxmox's own API schema.

Usage: proxmox_requests.py RECORD_DIRECTORY PVE_API_JSON [FURTHER_CALL_THAT_MUST_OCCUR...]
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

PATTERNS = {"integer": r"-?\d+", "number": r"-?\d+(\.\d*)?", "boolean": "[01]"}
# Proxmox sends these although the schemas of its replies leave them out.
UNDESCRIBED_FIELDS = {"content", "digest", "meta", "path", "shared", "tokenid", "type"}
TEXT = {"type": "string"}
VM = {"node": TEXT, "vmid": {"type": "integer"}}


def declared(parameters: Json, fields: list[str]) -> Json:
    """Describe a call whose reply is a list of objects with some of these fields."""
    items = {"properties": {field: {"optional": 1} for field in fields}}
    return {"allowtoken": 1, "parameters": {"properties": parameters}, "returns": {"items": items}}


# The reference leaves these calls out. They are declared so under PVE/API2 in pve-manager and qemu-server.
FURTHER_CALLS = {
    "/nodes/{node}/certificates/info": {"GET": declared({"node": TEXT}, ["filename", "fingerprint"])},
    "/nodes/{node}/network": {"GET": declared({"node": TEXT, "type": {"enum": ["any_bridge"]}}, ["iface", "active"])},
    "/nodes/{node}/qemu/{vmid}/snapshot": {"GET": declared(VM, ["name", "description"])},
    "/nodes/{node}/qemu/{vmid}/agent/get-osinfo": {"GET": declared(VM, [])},
    "/nodes/{node}/qemu/{vmid}/agent/exec": {"POST": declared(VM | {"command": TEXT}, [])},
    "/nodes/{node}/qemu/{vmid}/agent/exec-status": {"GET": declared(VM | {"pid": {"type": "integer"}}, [])},
    "/pools": {"GET": declared({}, ["poolid"])},
}


def check_value(text: str, schema: Json) -> Iterator[str]:
    if not re.fullmatch(PATTERNS.get(schema.get("type", ""), ".*"), text, re.DOTALL):
        yield f"{text!r} is not of type {schema['type']}"
    elif text not in map(str, schema.get("enum", [text])):
        yield f"{text!r} is not one of {schema['enum']}"
    elif "pattern" in schema and not re.fullmatch(schema["pattern"].replace("(?^:", "(?:"), text):
        yield f"{text!r} does not match {schema['pattern']}"
    elif len(text) > int(schema.get("maxLength", len(text))):
        yield "is too long"
    elif "minimum" in schema and float(text) < float(schema["minimum"]):
        yield f"{text} is too small"
    elif "maximum" in schema and float(text) > float(schema["maximum"]):
        yield f"{text} is too large"
    elif isinstance(schema.get("format"), dict):
        yield from check_property_string(text, schema["format"])


def check_property_string(text: str, described: Json) -> Iterator[str]:
    default_key = next((key for key, schema in described.items() if schema.get("default_key")), "")
    pairs = []
    for part in text.split(","):
        key, value = part.split("=", 1) if "=" in part else (default_key, part)
        schema = described.get(key, {})
        if "keyAlias" in schema:
            pairs.append((schema["keyAlias"], key))
        pairs.append((schema.get("alias", key), value))
    if len(dict(pairs)) < len(pairs):
        yield f"{text!r} names a property twice"
    yield from check_parameters(
        dict(pairs), {key: schema for key, schema in described.items() if "alias" not in schema}
    )


def family(name: str, described: Json) -> str:
    return name if name in described else re.sub(r"\d+$", "[n]", name)


def check_parameters(given: dict[str, str], described: Json) -> Iterator[str]:
    for name, value in given.items():
        schema = described.get(family(name, described))
        if schema is None:
            yield f"there is no parameter {name}"
            continue
        if schema.get("requires", name) not in given:
            yield f"{name} requires {schema['requires']}"
        yield from (f"{name}: {problem}" for problem in check_value(value, schema))
    yield from (
        f"{name} is missing" for name, schema in described.items() if name not in given and not schema.get("optional")
    )


def check_reply(reply: Any, schema: Json) -> Iterator[str]:
    if isinstance(reply, list):
        for item in reply:
            yield from check_reply(item, schema.get("items", {}))
    elif isinstance(reply, dict) and (described := schema.get("properties")):
        unknown = {name for name in reply if family(name, described) not in described} - UNDESCRIBED_FIELDS
        yield from (f"the reply has no field {name}" for name in unknown)
        yield from (
            f"the reply lacks {name}"
            for name, field in described.items()
            if name not in reply and not field.get("optional")
        )


def check(request: Json, api: Json) -> Iterator[str]:
    path = request["path"].removeprefix("/api2/json")
    for template, methods in api.items():
        match = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template), path)
        if match and (operation := methods.get(request["method"])):
            given = {name: unquote(value) for name, value in match.groupdict().items()} | request["params"]
            yield from check_parameters(given, operation["parameters"].get("properties", {}))
            yield from check_reply(request.get("reply"), operation["returns"])
            if "!" in request["identity"] and not operation["allowtoken"]:
                yield "a token may not make this call"
            return
    yield f"there is no {request['method']} {path}"


def main(record: str, schema: str, *needed: str) -> int:
    api = FURTHER_CALLS | json.loads(Path(schema).read_text())
    requests = [json.loads(line) for file in Path(record).glob("*.jsonl") for line in file.read_text().splitlines()]
    problems = {f"{request['call']}: {problem}" for request in requests for problem in check(request, api)}
    calls = {request["call"] for request in requests}
    problems |= {f"{call}: never recorded" for call in {"clone", "upload", "destroy", *needed} - calls}
    print(*sorted(problems), f"{len(requests)} requests of {len(calls)} sorts, {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
