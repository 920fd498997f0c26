"""What becomes of each cluster and machine.

Any call may be repeated, or cut off at any point. So each looks at what exists, takes the next step, and never sleeps.
"""

import secrets

from wit_world.imports.types import Address, AddressType, FailureDomain

import api
import host
from client import Cloud, Server
from host import Call, Json, Permanent, Waiting

TOKEN = f"{api.GROUP}/creation-token"
INSTALLATION = f"{api.GROUP}/installation"
ID_PREFIX = f"{api.NAME}://"  # A provider ID must equal what the cloud's controller manager gives the server's Node.


def reconcile_cluster(call: Call) -> None:
    zones = connect(call.object).zones()
    call.report.failure_domains = [FailureDomain(zone, control_plane=True, attributes=[]) for zone in zones]


def reconcile_machine(call: Call) -> None:
    cloud = connect(call.infra_cluster)
    installation = check_installation(cloud, call)
    server = find_server(cloud, call) or create_server(cloud, call, installation)
    if why := objection(call, server):
        raise Permanent("NotOwned", why)
    host.annotate(call, {INSTALLATION: installation})  # The record may have been edited away.
    call.report.provider_id = ID_PREFIX + server.id
    if server.state != "running":
        raise Waiting("NotRunning", f"the server is {server.state}", seconds=2)
    call.report.addresses = [Address(AddressType.INTERNAL_IP, server.address)]


def delete_machine(call: Call) -> None:
    """Deletes twins too, and is done only once a lookup finds nothing of its own."""
    cloud = connect(call.infra_cluster)
    check_installation(cloud, call)
    servers = cloud.servers("owner", mark(call))
    if (known := stored_id(call)) and all(server.id != known for server in servers):
        servers += cloud.servers("id", known)
    for server in servers:
        if why := objection(call, server):
            host.warn("NotOwned", why)
        else:
            cloud.delete_server(server)
            host.event("ServerDeleted", f"deleted server {server.id}")
    if any(objection(call, server) is None for server in servers):
        raise Waiting("Deleting", "the server is being deleted", seconds=1)


def check(call: Call) -> Json:
    """For `capwasm check`: looks up each name in the spec, and returns all mistakes."""
    if call.object["kind"] == api.CLUSTER:
        connect(call.object).installation()
        return {}
    size, sizes = call.object["spec"].get("size", api.DEFAULT_SIZE), connect(call.infra_cluster).sizes()
    unknown = {"field": "spec.size", "message": f'there is no size "{size}"', "given": size, "choices": sizes}
    return {"mistakes": [] if size in sizes else [unknown]}


def list_marked(call: Call) -> Json:
    """For `capwasm orphans`. The host works out which of them no machine holds."""
    common = {"kind": "server", "holder": f"{api.MACHINE}.{api.GROUP}"}
    marked = [
        common | {"id": server.id, "name": server.name, "mark": server.owner, "uniqueID": ID_PREFIX + server.id}
        for server in connect(call.object).all_servers()
        if server.owner
    ]
    return {"marked": marked}


def connect(cluster: Json | None) -> Cloud:
    if cluster is None:
        raise Waiting(f"WaitingFor{api.CLUSTER}", f"the {api.CLUSTER}, which names the cloud, is not there")
    return Cloud(cluster["spec"]["url"], host.secret_text(cluster["spec"]["credentialsSecret"], "token").strip())


def check_installation(cloud: Cloud, call: Call) -> str:
    """Another installation would truthfully say that it has no such server, so only the recorded one is asked."""
    found, recorded = cloud.installation(), host.annotation(call, INSTALLATION)
    if recorded not in (None, found):
        advice = f"Point it back or, if that installation is gone for good, remove the annotation {INSTALLATION}"
        raise Permanent("OtherInstallation", f"it was made in {recorded}, but its cluster leads to {found}. {advice}")
    return found


def find_server(cloud: Cloud, call: Call) -> Server | None:
    """None if the machine has never had one."""
    if not (known := stored_id(call)):
        # Its own comes first. Any other with the mark may be its own too, if the token was lost, so none is made then.
        return min(cloud.servers("owner", mark(call)), key=lambda server: bool(objection(call, server)), default=None)
    if servers := cloud.servers("id", known):
        return servers[0]
    # A second server could not join in the first one's place. Cluster API replaces the whole Machine instead.
    raise Permanent("ServerGone", f"server {known} no longer exists")


def create_server(cloud: Cloud, call: Call, installation: str) -> Server:
    body = {
        "name": call.object["metadata"]["name"],
        "size": call.object["spec"].get("size", api.DEFAULT_SIZE),
        "zone": call.machine["spec"].get("failureDomain") if call.machine else None,
        "userData": host.bootstrap_text(),
    }
    # Stored first, since the reply may be lost.
    host.annotate(call, {TOKEN: secrets.token_hex(8), INSTALLATION: installation})
    server = cloud.create_server(body | {"owner": mark(call), "tag": host.annotation(call, TOKEN)})
    host.event("ServerCreated", f"created server {server.id}")
    return server


def objection(call: Call, server: Server) -> str | None:
    """Anybody can type an ID, and another management cluster can use the same mark. So neither is enough alone."""
    if server.owner != mark(call):
        return f"server {server.id} is left alone, because it was made for {server.owner or 'somebody else'}"
    if server.id == stored_id(call) or (server.tag and server.tag == host.annotation(call, TOKEN)):
        return None
    return f"server {server.id} is left alone, because it was made for another machine of this namespace and name"


def mark(call: Call) -> str:
    """Says whose a server is. Unlike a UID or the status, a name survives a move and a restore."""
    return f"{call.object['metadata']['namespace']}/{call.object['metadata']['name']}"


def stored_id(call: Call) -> str:
    return str(call.object["spec"].get("providerID", "")).removeprefix(ID_PREFIX)
