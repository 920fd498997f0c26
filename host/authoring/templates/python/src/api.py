"""The plugin's kinds, and what it asks for. The host adds the contract's fields, such as providerID, to each kind."""

from host import Json

NAME = "{{name}}"
CLUSTER = "{{Name}}Cluster"
MACHINE = "{{Name}}Machine"
GROUP = "infrastructure.cluster.x-k8s.io"
VERSION = "v1alpha1"
DEFAULT_SIZE = "small"


def text(description: str) -> Json:
    return {"type": "string", "minLength": 1, "description": description}


def record(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


CLUSTER_SPEC = record(
    {
        "url": text("The address of the cloud's API."),
        "credentialsSecret": text("The name of a Secret in this namespace, with the key token."),
        "controlPlaneEndpoint": record({"host": {"type": "string"}, "port": {"type": "integer", "format": "int32"}})
        | {"description": "Where the cluster's API server is reached. Set it here or on the Cluster."},
    },
    "url",
    "credentialsSecret",
)

MACHINE_SPEC = record({"size": text("The size of the server, as the cloud names it.") | {"default": DEFAULT_SIZE}})


def kind(name: str, role: str, spec: Json) -> Json:
    versions = [{"name": VERSION, "schema": record({"spec": spec}, "spec")}]
    return {"group": GROUP, "kind": name, "role": role, "versions": versions}


def with_template(name: str, role: str, spec: Json, waits: list[str], **more: str) -> list[Json]:
    """A cluster or machine kind, and the template from which Cluster API makes its objects."""
    strings = {"type": "object", "additionalProperties": {"type": "string"}}
    template = record({"metadata": record({"labels": strings, "annotations": strings}), "spec": spec}, "spec")
    lifecycle = {"finalizer": f"{name.lower()}.{GROUP}", "waits": [{"for": awaited} for awaited in waits]}
    return [
        kind(name, role, spec) | lifecycle | more,
        kind(f"{name}Template", "template", record({"template": template}, "template")),
    ]


DESCRIPTOR = {
    "name": NAME,
    "version": "0.1.0",
    "kinds": [
        *with_template(CLUSTER, "cluster", CLUSTER_SPEC, waits=["controlPlaneEndpoint"]),
        *with_template(
            MACHINE,
            "machine",
            MACHINE_SPEC,
            waits=["clusterInfrastructure", "bootstrapData"],
            # The host blocks a second object with the same ID.
            uniqueID="spec.providerID",
        ),
    ],
    "permissions": {
        "endpoints": [{"description": f"The cloud that each {CLUSTER} names"}],
        # The requests that change nothing. `capwasm check`, `plan` and `orphans` send no others.
        "reads": [{"method": "GET", "path": "/**"}],
        "secrets": [
            {"referencedBy": {"kind": f"{CLUSTER}.{GROUP}", "path": "spec.credentialsSecret"}, "verbs": ["read"]},
        ],
    },
}
