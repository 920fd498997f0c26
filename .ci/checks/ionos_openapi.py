"""Check the requests and replies in the IONOS Cloud simulator's journals against the API's description.

Usage: ionos_openapi.py OPENAPI_JSON JOURNAL_DIRECTORY
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import ionoscloud
from jsonschema import Draft4Validator

Json = dict[str, Any]

BASE_PATH = "/cloudapi/v6"
# The description is older than these fields, so each must be in the vendor's client instead.
NEWER_FIELDS: list[tuple[str, str, Json]] = [
    ("LanProperties", "ipv6CidrBlock", {"type": "string"}),
    ("LanPropertiesPost", "ipv6CidrBlock", {"type": "string"}),
    ("NicProperties", "ipv6Ips", {"type": "array", "items": {"type": "string"}}),
    ("VolumeProperties", "exposeSerial", {"type": "boolean"}),
    ("VolumeProperties", "requireLegacyBios", {"type": "boolean"}),
]
# The description leaves these reads out, so the vendor's client reads them instead, in ionos_sdk.py.
UNDESCRIBED_READS = r"/(contracts|datacenters|images|locations)|/datacenters/[^/]+/volumes|/(requests|snapshots)/[^/]+"


class Description:
    def __init__(self, path: Path) -> None:
        document = json.loads(path.read_text())
        self.paths: Json = document["paths"]
        self.schemas: Json = document["components"]["schemas"]
        for name, field, schema in NEWER_FIELDS:
            model = getattr(ionoscloud, name.removesuffix("Post"))
            assert field in model.attribute_map.values(), f"{name} has no {field}"
            self.schemas[name]["properties"][field] = schema
        self.validators: dict[tuple[str, bool], Draft4Validator] = {}

    def operations(self) -> set[tuple[str, str]]:
        return {(method, path) for path, methods in self.paths.items() for method in methods}

    def template_of(self, path: str) -> str | None:
        return next((one for one in self.paths if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", one), path)), None)

    def strict(self, schema: Json, in_request: bool) -> Json:
        """Plain JSON Schema that admits no undescribed field, and in a request no read-only one."""
        # Where a resource's type wraps the enum, the description also calls it an object, which it is not.
        if "allOf" in schema:
            return self.strict(schema["allOf"][0], in_request)
        if "$ref" in schema:
            return self.strict(self.schemas[schema["$ref"].rpartition("/")[2]], in_request)
        result = dict(schema)
        if "items" in schema:
            result["items"] = self.strict(schema["items"], in_request)
        if "properties" in schema:
            fields = schema["properties"].items()
            # Only a collection's items are marked read-only although a composite creation sends them.
            writable = [(name, one) for name, one in fields if name == "items" or not one.get("readOnly")]
            result["properties"] = {
                name: self.strict(one, in_request) for name, one in (writable if in_request else fields)
            }
            result["additionalProperties"] = False
            if not in_request:
                # Below the depth that was asked for, a resource is only a reference.
                result["required"] = [name for name in schema.get("required", []) if name != "properties"]
        return result

    def faults(self, holder: Json, value: Any, in_request: bool, partial: bool = False) -> Iterator[str]:
        schema = holder.get("content", {}).get("application/json", {}).get("schema")
        if schema is None or value is None:
            if (schema is None) != (value is None):
                yield "a body is missing" if value is None else "there should be no body"
            return
        key = (json.dumps(schema), in_request)
        if key not in self.validators:
            strict = self.strict(schema, in_request)
            self.validators[key] = Draft4Validator({**strict, "required": []} if partial else strict)
        for error in self.validators[key].iter_errors(value):
            yield f"{'.'.join(str(step) for step in error.absolute_path if isinstance(step, str))}: {error.message}"


def query_faults(operation: Json, query: str) -> Iterator[str]:
    declared = {one["name"]: one["schema"] for one in operation["parameters"] if one["in"] == "query"}
    for name, text in parse_qsl(query):
        if name not in declared:
            yield f"there is no parameter {name}"
            continue
        value = text if declared[name]["type"] == "string" else json.loads(text.lower())
        yield from (f"{name}: {error.message}" for error in Draft4Validator(declared[name]).iter_errors(value))


def exchange_faults(description: Description, operation: Json, exchange: Json) -> Iterator[str]:
    yield from query_faults(operation, urlsplit(exchange["url"]).query)
    body, is_patch = json.loads(exchange["body"] or "null"), exchange["method"] == "PATCH"
    yield from (f"request: {one}" for one in description.faults(operation.get("requestBody", {}), body, True, is_patch))
    status = exchange["status"]
    response = operation["responses"].get(str(status) if status < 400 else "default")
    if response is None:
        yield f"status {status} is not described"
    else:
        yield from (f"reply: {one}" for one in description.faults(response, exchange["reply"], False))


def main() -> int:
    description = Description(Path(sys.argv[1]))
    lines = {line for journal in Path(sys.argv[2]).glob("*.jsonl") for line in journal.read_text().splitlines()}
    faults, unused = set(), description.operations()
    for exchange in map(json.loads, lines):
        method, path = exchange["method"].lower(), urlsplit(exchange["url"]).path.removeprefix(BASE_PATH)
        template = description.template_of(path) or path
        if operation := description.paths.get(template, {}).get(method):
            unused.discard((method, template))
            faults |= {f"{method} {template}: {one}" for one in exchange_faults(description, operation, exchange)}
        elif method != "get" or not re.fullmatch(UNDESCRIBED_READS, path):
            faults.add(f"{method} {path}: there is no such operation")
    faults |= {f"{method} {path}: never called, so never checked" for method, path in unused}
    print(*sorted(faults), f"{len(lines)} different exchanges checked, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
