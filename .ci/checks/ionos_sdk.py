"""Take the IONOS Cloud simulator through a server's life with the vendor's own client.

Usage: ionos_sdk.py SIMULATOR
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import ionoscloud as sdk


class Tour:
    def __init__(self, variables: dict[str, str]) -> None:
        self.client = sdk.ApiClient(sdk.Configuration(host=variables["IONOS_API_URL"], token=variables["IONOS_TOKEN"]))
        self.datacenter = variables["IONOSCLOUD_DATACENTER_ID"]
        self.image = variables["IONOSCLOUD_MACHINE_IMAGE_ID"]
        self.lans = sdk.LANsApi(self.client)
        self.servers = sdk.ServersApi(self.client)
        self.blocks = sdk.IPBlocksApi(self.client)

    def finish(self, answer: tuple[Any, int, Any]) -> Any:
        """Wait for a write as the client's users do, and return its reply."""
        reply, status, headers = answer
        assert status == 202, status
        (request,) = re.findall(r"/requests/([-0-9a-f]+)/status$", headers["Location"])
        self.client.wait_for_completion(request, timeout=120, initial_wait=0.1)
        return reply

    def run(self) -> None:
        datacenters = sdk.DataCentersApi(self.client)
        assert self.datacenter in [one.id for one in datacenters.datacenters_get().items]
        site = datacenters.datacenters_find_by_id(self.datacenter).properties
        location = site.location
        assert "AMD_EPYC" in [one.cpu_family for one in site.cpu_architecture]
        assert location in [one.id for one in sdk.LocationsApi(self.client).locations_get().items]
        assert self.image in [one.id for one in sdk.ImagesApi(self.client).images_get(depth=1).items]
        assert refusal(lambda: sdk.SnapshotsApi(self.client).snapshots_find_by_id(self.image)) == 404
        assert sdk.ImagesApi(self.client).images_find_by_id(self.image).properties.location == location
        assert sdk.LabelsApi(self.client).labels_get(depth=1).items == []

        wanted = sdk.IpBlock(properties=sdk.IpBlockProperties(name="tour", location=location, size=1))
        block = self.finish(self.blocks.ipblocks_post_with_http_info(wanted)).id
        (ip,) = self.blocks.ipblocks_find_by_id(block).properties.ips
        wanted = sdk.Lan(properties=sdk.LanProperties(name="tour", public=True, ipv6_cidr_block="AUTO"))
        lan = self.finish(self.lans.datacenters_lans_post_with_http_info(self.datacenter, wanted)).id
        server = self.create_server(lan)
        self.fail_over(lan, server, ip)
        self.delete_server(server)
        self.finish(self.lans.datacenters_lans_delete_with_http_info(self.datacenter, lan))
        self.finish(self.blocks.ipblocks_delete_with_http_info(block))
        assert [one.properties.name for one in self.blocks.ipblocks_get(depth=1).items] == ["user-addresses"]

    def create_server(self, lan: str) -> Any:
        volume = sdk.VolumeProperties(name="boot", type="HDD", size=20, image=self.image, user_data="I2E=")
        entities = sdk.ServerEntities(
            volumes=sdk.AttachedVolumes(items=[sdk.Volume(properties=volume)]),
            nics=sdk.Nics(items=[sdk.Nic(properties=sdk.NicProperties(name="first", lan=int(lan)))]),
        )
        wanted = sdk.Server(properties=sdk.ServerProperties(name="tour", cores=1, ram=2048), entities=entities)
        made = self.finish(self.servers.datacenters_servers_post_with_http_info(self.datacenter, wanted))

        done = sdk.RequestsApi(self.client).requests_get(depth=2, filter_status="DONE", filter_url="/servers").items
        assert [json.loads(one.properties.body)["properties"]["name"] for one in done] == ["tour"]
        assert done[0].metadata.request_status.metadata.targets[0].target.id == made.id
        assert sdk.RequestsApi(self.client).requests_find_by_id(done[0].id).properties.body == done[0].properties.body
        (server,) = self.servers.datacenters_servers_get(self.datacenter, depth=3).items
        assert (server.id, server.metadata.state, server.properties.vm_state) == (made.id, "AVAILABLE", "RUNNING")
        return server

    def fail_over(self, lan: str, server: Any, ip: str) -> None:
        nics, (nic,) = sdk.NetworkInterfacesApi(self.client), server.entities.nics.items
        place = (self.datacenter, server.id, nic.id)
        change = sdk.NicProperties(lan=int(lan), ips=[*nic.properties.ips, ip])
        self.finish(nics.datacenters_servers_nics_patch_with_http_info(*place, change))
        assert ip in nics.datacenters_servers_nics_find_by_id(*place).properties.ips

        for entries in [sdk.IPFailover(ip=ip, nic_uuid=nic.id)], []:
            change = sdk.LanProperties(ip_failover=entries)
            self.finish(self.lans.datacenters_lans_patch_with_http_info(self.datacenter, lan, change))
            assert self.lans.datacenters_lans_find_by_id(self.datacenter, lan).properties.ip_failover == entries
            if entries:
                assert refusal(lambda: self.servers.datacenters_servers_delete(self.datacenter, server.id)) == 422

    def delete_server(self, server: Any) -> None:
        volumes, boot = sdk.VolumesApi(self.client), server.properties.boot_volume.id
        assert volumes.datacenters_volumes_find_by_id(self.datacenter, boot).properties.size == 20
        assert [one.id for one in volumes.datacenters_volumes_get(self.datacenter, depth=1).items] == [boot]
        assert sdk.ContractResourcesApi(self.client).contracts_get(depth=1).items[0].properties.contract_number > 0
        self.finish(volumes.datacenters_volumes_delete_with_http_info(self.datacenter, boot))
        self.finish(self.servers.datacenters_servers_delete_with_http_info(self.datacenter, server.id))
        assert refusal(lambda: self.servers.datacenters_servers_find_by_id(self.datacenter, server.id)) == 404


def refusal(call: Callable[[], Any]) -> int | None:
    try:
        call()
    except sdk.ApiException as error:
        return int(error.status)
    return None


def main() -> None:
    with subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as simulator:
        assert simulator.stdout
        Tour(json.loads(simulator.stdout.readline())["variables"]).run()
    print("the vendor's client created, shared and deleted a server, a LAN and an IP block")


if __name__ == "__main__":
    main()
