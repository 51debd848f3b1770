"""Proxies in front of the real engine: one that injects faults, and one that passes for Elasticsearch."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import urllib3

from blogspider.index.clients import Address
from tests.support.serving import Server

HANG_UP = "hang up"


@dataclass
class Call:
    method: str
    path: str
    headers: dict  # Names in lower case.
    body: bytes


def refusal(status, kind, reason="refused by the test"):
    """An error reply, as the engine words them."""
    error = {"type": kind, "reason": reason}
    return status, {"error": {"root_cause": [error], **error}, "status": status}


class Relay(Server):
    """Passes calls on. `intercept(call)` may return (status, JSON) or HANG_UP to answer in its place."""

    def __init__(self, cluster, intercept=None, tls=None):
        address = Address(cluster)
        self.intercept = intercept
        self.calls = []
        self._upstream = address.nodes[0]
        self._pool = urllib3.PoolManager(maxsize=32, retries=False, ca_certs=address.ca_file)
        self._credentials = urllib3.make_headers(basic_auth=address.login and ":".join(address.login))
        if address.api_key:
            self._credentials = {"authorization": f"ApiKey {address.api_key}"}
        super().__init__(tls)

    def answer(self, handler):
        headers = {name.lower(): value for name, value in handler.headers.items()}
        call = Call(handler.command, handler.path, headers, handler.read_body())
        self.calls.append(call)
        outcome = (self.intercept and self.intercept(call)) or self.forward(call)
        if outcome == HANG_UP:
            handler.close_connection = True
            return
        status, body = outcome
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        handler.reply(status, self.reply_headers(call), body)

    def forward(self, call):
        media_type = call.headers.get("content-type", "application/json")
        # "application/vnd.elasticsearch+x-ndjson; compatible-with=8" is "application/x-ndjson".
        headers = {"content-type": media_type.replace("vnd.elasticsearch+", "").partition(";")[0]}
        try:
            reply = self._pool.request(
                call.method,
                self._upstream + call.path,
                call.body or None,
                headers=headers | self._credentials,
            )
        except urllib3.exceptions.HTTPError:
            return HANG_UP
        return reply.status, reply.data

    def reply_headers(self, call):
        # Sent by every relay, since the cluster behind it may be Elasticsearch.
        return {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}


class AsElasticsearch(Relay):
    """Makes the real engine acceptable to the official client, and checks credentials if given some."""

    def __init__(self, cluster, authorization=None, tls=None, version="8.19.0", flavor="default", tagline=""):
        self.authorization = authorization
        self.greeting = {"version": {"number": version, "build_flavor": flavor}, "tagline": tagline}
        super().__init__(cluster, tls=tls)

    def forward(self, call):
        if self.authorization and call.headers.get("authorization") != self.authorization:
            return refusal(401, "security_exception", "unable to authenticate")
        if urlsplit(call.path).path == "/":
            return 200, self.greeting
        if call.body and _is_versioned(call, "accept") != _is_versioned(call, "content-type"):
            return refusal(400, "media_type_header_exception", "a compatible version is required on both")
        return super().forward(call)

    def reply_headers(self, call):
        versioned = {"content-type": "application/vnd.elasticsearch+json;compatible-with=8"}
        return super().reply_headers(call) | (versioned if _is_versioned(call, "accept") else {})


def _is_versioned(call, header):
    return bool(re.search(r"compatible-with=\d", call.headers.get(header, "")))
