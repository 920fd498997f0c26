"""Hold the CloudStack simulator to the API's own description, and drive it with the `cs` client.

Usage: cloudstack_api.py SIMULATOR LIST_APIS_JSON

The simulator refuses any request that lacks a required parameter, or has one that it does not declare or of the wrong
type. So if its declarations agree with the description, every request that it accepts from the plugin does too.
"""

import base64
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cs
import requests

Json = dict[str, Any]

# The description is of CloudStack 4.18, cut to what the upstream controller sends.
UNDESCRIBED_COMMANDS = {
    "addVirtualMachinesToKubernetesCluster",
    "createFirewallRule",
    "createRoutingFirewallRule",
    "deleteLoadBalancerRule",
    "deleteVolume",
    "listApis",
    "listFirewallRules",
    "listPortForwardingRules",
    "listPrivateGateways",
    "listRemoteAccessVpns",
    "listRoutingFirewallRules",
    "listSSHKeyPairs",
    "listStaticRoutes",
    "listVpnGateways",
    "removeVirtualMachinesFromKubernetesCluster",
    "startVirtualMachine",
    "updateVirtualMachine",
}
NEWER_PARAMETERS = {
    ("createKubernetesCluster", "clustertype"),
    ("deleteKubernetesCluster", "cleanup"),
    ("deleteKubernetesCluster", "expunge"),
    ("listDiskOfferings", "projectid"),
    ("listKubernetesClusters", "clustertype"),
    ("listServiceOfferings", "projectid"),
}
NEWER_FIELDS = {("listKubernetesClusters", "clustertype"), ("listTemplates", "arch")}
# Since 4.19 a cluster that CloudStack does not manage needs none of these.
NOW_OPTIONAL = {
    ("createKubernetesCluster", key) for key in ("description", "kubernetesversionid", "serviceofferingid", "size")
}
WIRE_TYPES = {"text": {"string"}, "number": {"integer", "long"}, "boolean": {"boolean"}, "map": {"map"}}


def wire_types(declared: str) -> set[str]:
    return {"list"} if declared.startswith("[]") else WIRE_TYPES.get(declared, {"uuid", "string"})


def command_differences(name: str, ours: Json, theirs: Json) -> Iterator[str]:
    if ours["async"] != theirs["isasync"]:
        yield f"{name}: async differs"
    described = {parameter["name"]: parameter for parameter in theirs["params"]}
    for key, parameter in ours["parameters"].items():
        if key not in described:
            if (name, key) not in NEWER_PARAMETERS:
                yield f"{name}: there is no parameter {key}"
        elif described[key]["type"] not in wire_types(parameter["type"]):
            yield f"{name}: {key} is a {described[key]['type']}, not a {parameter['type']}"
    for key, parameter in described.items():
        is_required = parameter["required"] and (name, key) not in NOW_OPTIONAL
        if is_required and not ours["parameters"].get(key, {}).get("required"):
            yield f"{name}: {key} is required"


class Tour:
    """Sends commands through `cs`, and notes each listed field that the description lacks."""

    def __init__(self, variables: Json, described: Json) -> None:
        self.described = described
        self.differences: set[str] = set()
        self.client = cs.CloudStack(
            endpoint=variables["CLOUDSTACK_API_URL"],
            key=variables["CLOUDSTACK_API_KEY"],
            secret=variables["CLOUDSTACK_SECRET_KEY"],
            method="post",
            poll_interval=0.1,
            job_timeout=120,
        )

    def run(self, command: str, **parameters: Any) -> Json:
        return getattr(self.client, command)(fetch_result=self.described[command]["isasync"], **parameters)

    def rows(self, command: str, **parameters: Any) -> list[Json]:
        rows = getattr(self.client, command)(fetch_list=True, **parameters)
        known = {field.get("name") for field in self.described[command]["response"]}
        unknown = {
            field for row in rows for field in row if field not in known and (command, field) not in NEWER_FIELDS
        }
        self.differences |= {f"{command}: there is no field {field}" for field in unknown}
        return rows

    def id_of(self, command: str, name: str, **parameters: Any) -> str:
        [found] = [row["id"] for row in self.rows(command, name=name, **parameters) if row["name"] == name]
        return found


def build_and_remove_a_cluster(tour: Tour) -> None:
    zone = tour.id_of("listZones", "zone-1")
    offering = tour.id_of("listNetworkOfferings", "DefaultIsolatedNetworkOfferingWithSourceNatService")
    name = "a net + é*"
    network = tour.run("createNetwork", name=name, displaytext=name, zoneid=zone, networkofferingid=offering)
    network_id = network["network"]["id"]
    tour.run("createTags", resourceids=[network_id], resourcetype="Network", tags=[{"key": "A b*", "value": "x+/="}])
    [listed] = tour.rows("listNetworks", keyword=name)
    assert [(tag["key"], tag["value"]) for tag in listed["tags"]] == [("A b*", "x+/=")]

    address = tour.run("associateIpAddress", networkid=network_id)["ipaddress"]["id"]
    ports = {"publicport": 443, "privateport": 6443}
    rule = tour.run(
        "createLoadBalancerRule", name="api", algorithm="roundrobin", publicipid=address, networkid=network_id, **ports
    )["loadbalancer"]["id"]
    tour.run("createEgressFirewallRule", networkid=network_id, protocol="icmp", icmptype=-1, icmpcode=-1)
    machine = tour.run(
        "deployVirtualMachine",
        name="tour",
        zoneid=zone,
        networkids=[network_id],
        serviceofferingid=tour.id_of("listServiceOfferings", "small"),
        diskofferingid=tour.id_of("listDiskOfferings", "data"),
        templateid=tour.id_of("listTemplates", "ubuntu-kube", templatefilter="executable", zoneid=zone),
        affinitygroupids=[tour.run("createAffinityGroup", name="g", type="host affinity")["affinitygroup"]["id"]],
        userdata=base64.b64encode(b"#cloud-config\n").decode(),
    )["virtualmachine"]["id"]
    tour.run("assignToLoadBalancerRule", id=rule, virtualmachineids=[machine])

    entry = tour.run(
        "createKubernetesCluster", name=name, zoneid=zone, networkid=network_id, clustertype="ExternalManaged"
    )["kubernetescluster"]["id"]
    tour.client.addVirtualMachinesToKubernetesCluster(id=entry, virtualmachineids=[machine])
    [listed] = tour.rows("listKubernetesClusters", name=name)
    assert [row["id"] for row in listed["virtualmachines"]] == [machine]
    tour.run("deleteKubernetesCluster", id=entry)

    assert [row["state"] for row in tour.rows("listVirtualMachines", id=machine)] == ["Running"]
    assert [row["publicport"] for row in tour.rows("listLoadBalancerRules", publicipid=address)] == ["443"]
    assert [row["issourcenat"] for row in tour.rows("listPublicIpAddresses", id=address)] == [True]
    assert len(tour.rows("listEgressFirewallRules", networkid=network_id)) == 1
    assert len(tour.rows("listAccounts")) == 1

    disks = [row["id"] for row in tour.rows("listVolumes", virtualmachineid=machine, type="DATADISK")]
    tour.run("destroyVirtualMachine", id=machine, expunge=True, volumeids=disks)
    tour.run("deleteAffinityGroup", id=tour.id_of("listAffinityGroups", "g"))
    tour.run("deleteNetwork", id=network_id)


def ensure_a_wrong_secret_is_refused(tour: Tour) -> None:
    tour.client.secret = "wrong"
    try:
        tour.rows("listZones")
    except cs.CloudStackApiException as refusal:
        assert refusal.error["errorcode"] == 401
    else:
        raise AssertionError("a wrong signature was accepted")


def check(greeting: Json, described: Json) -> list[str]:
    control = greeting["control"]
    declared = requests.post(f"{control}/actions/commands", json={}, timeout=60).json()
    assert set(declared) - set(described) == UNDESCRIBED_COMMANDS
    common = sorted(set(declared) & set(described))
    differences = [line for name in common for line in command_differences(name, declared[name], described[name])]

    requests.post(f"{control}/actions/configure", json={"usersExpunge": True}, timeout=60).raise_for_status()
    tour = Tour(greeting["variables"], described)
    build_and_remove_a_cluster(tour)
    assert all(resource.get("seeded") for resource in requests.get(f"{control}/resources", timeout=60).json())
    ensure_a_wrong_secret_is_refused(tour)
    print(f"{len(common)} commands compared, and a cluster built and removed with cs")
    return differences + sorted(tour.differences)


def main() -> None:
    program, description = sys.argv[1:]
    described = {command["name"]: command for command in json.loads(Path(description).read_text())["api"]}
    # It ends when its standard input closes.
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as simulator:
        assert simulator.stdout
        differences = check(json.loads(simulator.stdout.readline()), described)
    if differences:
        sys.exit("\n".join(differences))


if __name__ == "__main__":
    main()
