"""Have cloud-init parse and render the network configuration in each seed ISO that the plugin capmox uploaded.

Usage: capmox_seeds.py RECORD_DIRECTORY

Nothing is applied to this machine.
"""

import json
import subprocess
import sys
from pathlib import Path

import yaml
from cloudinit.net.netplan import Renderer
from cloudinit.net.network_state import parse_net_config_data


def read(iso: Path, name: str) -> str:
    return subprocess.run(["bsdtar", "-xOf", iso, name], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def check(iso: Path) -> str:
    """Return the sort of guest that the seed is for."""
    user_data, network = read(iso, "user-data"), yaml.safe_load(read(iso, "network-config"))
    if user_data.startswith("{"):
        assert any("MACAddress=" in unit["contents"] for unit in json.loads(user_data)["networkd"]["units"])
        assert not list(parse_net_config_data(network, skip_broken=False).iter_interfaces())
        return "ignition"
    network = network["network"]
    # cloud-init itself knows no VRFs, so it must leave the document to netplan.
    state = parse_net_config_data(network, skip_broken=False, renderer=Renderer())
    assert yaml.safe_load(Renderer()._render_content(state))["network"] == network
    devices = {key: value for key, value in network.items() if key != "vrfs"}
    interfaces = list(parse_net_config_data(devices, skip_broken=False).iter_interfaces())
    assert len(interfaces) == len(network["ethernets"])
    for interface in interfaces:
        assert isinstance(interface["mac_address"], str)
        assert interface["subnets"] and all(subnet["type"].startswith("static") for subnet in interface["subnets"])
    assert any(route["prefix"] == 0 for subnet in interfaces[0]["subnets"] for route in subnet.get("routes", []))
    return "VRF" if "vrfs" in network else "plain"


def main(record: str) -> None:
    sorts = [check(iso) for iso in Path(record).glob("*.iso")]
    assert set(sorts) == {"plain", "VRF", "ignition"}, sorts
    print(f"cloud-init accepts the network configuration in {len(sorts)} seed ISOs")


if __name__ == "__main__":
    main(*sys.argv[1:])
