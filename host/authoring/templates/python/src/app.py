"""What the component exports. componentize-py finds one class here for each interface in wit/world.wit."""

import json

from wit_world import exports
from wit_world.imports.types import Outcome, Request, Verdict

import api
import provider
from host import inquire, run


class Descriptor(exports.Descriptor):
    def describe(self) -> str:
        return json.dumps(api.DESCRIPTOR)


class Lifecycle(exports.Lifecycle):
    def reconcile_cluster(self, request: Request) -> Outcome:
        return run(provider.reconcile_cluster, request)

    def reconcile_machine(self, request: Request) -> Outcome:
        return run(provider.reconcile_machine, request)

    def delete(self, request: Request) -> Outcome:
        # A cluster makes nothing, and the host keeps it until its machines are gone.
        is_cluster = json.loads(request.object)["kind"] == api.CLUSTER
        return run((lambda _: None) if is_cluster else provider.delete_machine, request)


class Preflight(exports.Preflight):
    def check(self, request: Request) -> tuple[Verdict, str]:
        return inquire(provider.check, request)


class Inventory(exports.Inventory):
    def list_marked(self, request: Request) -> tuple[Verdict, str]:
        return inquire(provider.list_marked, request)
