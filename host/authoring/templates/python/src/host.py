"""The host's interface in Python's terms: objects are dictionaries, and each verdict but "done" is an exception."""

import base64
import json
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from componentize_py_types import Err
from wit_world.imports import http, log, objects, types

Json = dict[str, Any]


@dataclass
class Call:
    """One call from the host. What is put into `report` is stored however the call ends."""

    object: Json
    cluster: Json | None
    infra_cluster: Json | None
    machine: Json | None
    settings: dict[str, str]
    report: types.Report


class NotDone(Exception):
    """Ends a call. The reason, one CamelCase word, and the message become the object's Ready condition."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.cause = types.Cause(reason, message)

    def verdict(self) -> types.Verdict:
        raise NotImplementedError


class Waiting(NotDone):
    """Call again after `seconds`, or as soon as an object changes that this call has read."""

    def __init__(self, reason: str, message: str, seconds: int | None = None) -> None:
        super().__init__(reason, message)
        self.seconds = seconds

    def verdict(self) -> types.Verdict:
        return types.Verdict_Waiting(types.Wait(self.cause, self.seconds))


class Transient(NotDone):
    """Try again, with backoff."""

    def verdict(self) -> types.Verdict:
        return types.Verdict_Transient(self.cause)


class Permanent(NotDone):
    """Try again once an input has changed."""

    def verdict(self) -> types.Verdict:
        return types.Verdict_Permanent(self.cause)


class CredentialsRejected(NotDone):
    """Hold every object that uses these credentials, so that retries do not lock the account."""

    def verdict(self) -> types.Verdict:
        return types.Verdict_CredentialsRejected(self.cause)


def run(step: Callable[[Call], None], request: types.Request) -> types.Outcome:
    """Runs one of the provider's functions. If that returns, the object is ready or, in a deletion, gone."""
    report = types.Report(None, None, None, None, None, None, conditions=[], cleared_conditions=[], status=None)
    cluster, infra_cluster, machine = (
        json.loads(owner) if owner else None for owner in (request.cluster, request.infra_cluster, request.machine)
    )
    verdict: types.Verdict = types.Verdict_Done(None)
    try:
        step(Call(json.loads(request.object), cluster, infra_cluster, machine, dict(request.settings), report))
    except NotDone as ending:
        verdict = ending.verdict()
    except Err as failure:
        verdict = failed_import(failure.value).verdict()
    except Exception as bug:  # noqa: BLE001 (a trap would not say why)
        log.write(log.Level.ERROR, traceback.format_exc(), [])
        verdict = Transient("PluginFailed", f"{type(bug).__name__}: {bug}").verdict()
    return types.Outcome(verdict, report)


def inquire(step: Callable[[Call], Json], request: types.Request) -> tuple[types.Verdict, str]:
    """Runs one of the provider's read-only functions, which return a document."""
    document: Json = {}
    return run(lambda call: document.update(step(call)), request).verdict, json.dumps(document)


def failed_import(error: http.Error | objects.Error) -> NotDone:
    match error.code:
        case http.ErrorCode.DENIED | objects.ErrorCode.DENIED:
            return Permanent("NotGranted", error.message)
        case http.ErrorCode.INVALID | objects.ErrorCode.INVALID:
            return Permanent("InvalidRequest", error.message)
        case http.ErrorCode.CREDENTIALS_HELD:
            return CredentialsRejected("CredentialsRejected", error.message)
        case http.ErrorCode.UNTRUSTED:
            return Permanent("CertificateNotTrusted", error.message)
        case http.ErrorCode.UNREACHABLE | http.ErrorCode.INTERRUPTED:
            return Transient("EndpointUnreachable", error.message)
        case _:
            return Transient("KubernetesRequestFailed", error.message)


def nearby(api_version: str, kind: str) -> objects.Collection:
    """The objects of a kind in the namespace of the call's object."""
    return objects.Collection(objects.Cluster.MANAGEMENT, api_version, kind, namespace=None)


def annotation(call: Call, key: str) -> str | None:
    return call.object["metadata"].get("annotations", {}).get(key) or None


def annotate(call: Call, annotations: dict[str, str]) -> None:
    """Stores those that the call's object lacks, now. It fails if the object has changed since the call began."""
    missing = {key: value for key, value in annotations.items() if annotation(call, key) is None}
    if missing:
        collection, metadata = nearby(call.object["apiVersion"], call.object["kind"]), call.object["metadata"]
        patch = {"metadata": {"resourceVersion": metadata["resourceVersion"], "annotations": missing}}
        call.object = json.loads(objects.patch(collection, metadata["name"], json.dumps(patch)))


def secret_text(name: str, key: str) -> str:
    """One value of a Secret that the grant lets the plugin read."""
    secret = objects.get(nearby("v1", "Secret"), name, objects.Freshness.LIVE)
    if secret is None:
        raise Waiting("WaitingForSecret", f"there is no Secret {name}")
    value = json.loads(secret).get("data", {}).get(key)
    if not value:
        raise Permanent("InvalidSecret", f"Secret {name} has no key {key}")
    return as_text(base64.b64decode(value), f"key {key} of Secret {name}")


def bootstrap_text() -> str:
    """What the call's Machine must boot with."""
    bootstrap = objects.bootstrap_data()
    if bootstrap is None:
        raise Waiting("WaitingForBootstrapData", "the Machine's bootstrap Secret is not there")
    return as_text(bootstrap.data, "the bootstrap data")


def as_text(value: bytes, what: str) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        raise Permanent("InvalidSecret", f"{what} is not UTF-8 text") from None


def event(reason: str, message: str) -> None:
    """Records a Kubernetes Event on the call's object."""
    log.event(log.EventType.NORMAL, reason, message)


def warn(reason: str, message: str) -> None:
    """The same, as a Warning."""
    log.event(log.EventType.WARNING, reason, message)
