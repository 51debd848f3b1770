"""Installing the saved objects of `es_mappings/kibana/` in Kibana or OpenSearch Dashboards."""

import json
import re
from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3

from blogspider.config import Cluster
from blogspider.errors import BadInput, BlogspiderError
from blogspider.model.records import Json

TIMEOUT = urllib3.Timeout(connect=10, read=120)


def saved_objects(prefix: str) -> list[Json]:
    """The objects for the indices under `prefix`. Ids carry it too, so two collections can share a server."""
    paths = sorted(files("es_mappings").joinpath("kibana").iterdir(), key=str)
    texts = (path.read_text("utf-8") for path in paths if path.name.endswith(".json"))
    return [saved for text in texts for saved in json.loads(text.replace('"blogspider', f'"{prefix}'))]


def import_file(objects: list[Json]) -> bytes:
    return "".join(
        json.dumps(saved | {"attributes": _packed(saved["attributes"])}) + "\n" for saved in objects
    ).encode()


def _packed(attributes: Json) -> Json:
    """The server stores some attributes as JSON inside a string. Our files keep them open, to be read."""

    def pack(name: str, value: Any) -> Any:
        if name == "visState" or name.endswith("JSON"):
            return json.dumps(value)
        return _packed(value) if isinstance(value, dict) else value

    return {name: pack(name, value) for name, value in attributes.items()}


class Kibana:
    def __init__(self, server: Cluster) -> None:
        """`url` holds no credentials, so it can be shown."""
        self.url, login = _split(server.url)
        login = login or (server.username and f"{server.username}:{server.password}")
        self._headers = {"kbn-xsrf": "true", "osd-xsrf": "true"}  # Each product ignores the other's.
        if server.api_key:
            if not re.fullmatch(r"[!-~]+", server.api_key):
                raise BadInput("KIBANA_API_KEY must be the encoded form of the key.")
            self._headers["authorization"] = f"ApiKey {server.api_key}"
        elif login:
            self._headers["authorization"] = "Basic " + b64encode(login.encode(errors="replace")).decode()
        if server.ca_file and not Path(server.ca_file).is_file():
            raise BadInput(f"KIBANA_CA_FILE names no file: {server.ca_file}")
        # With no retries there are no redirects either, which could carry the credentials elsewhere.
        self._pool = urllib3.PoolManager(ca_certs=server.ca_file or None, retries=False, timeout=TIMEOUT)

    def install(self, objects: list[Json]) -> None:
        """Create the objects, replacing any with the same ids."""
        upload = {"file": ("blogspider.ndjson", import_file(objects), "application/ndjson")}
        address = f"{self.url}/api/saved_objects/_import?overwrite=true"
        try:
            reply = self._pool.request("POST", address, fields=upload, headers=self._headers)
        except urllib3.exceptions.SSLError:
            raise BlogspiderError(
                f"No trusted connection to {self.url}. Check https, or name an authority in KIBANA_CA_FILE."
            ) from None
        except urllib3.exceptions.HTTPError:
            raise BlogspiderError(f"Cannot reach {self.url}. Check that Kibana is running there.") from None
        if problem := _problem(reply):
            raise BlogspiderError(f"{self.url} {problem}")

    def link(self, dashboard: Json) -> str:
        return f"{self.url}/app/dashboards#/view/{dashboard['id']}"


def _split(url: str) -> tuple[str, str]:
    """The server's base address, and the user:password in it. Any page's address will do."""
    try:
        parts = urlsplit(url.strip())
        # An @ further on is a password that holds / ? or #, and part of it would pass for the host.
        misread = url.count("@") != parts.netloc.count("@")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or misread:
            raise ValueError
    except ValueError:
        raise BadInput(
            "URL must look like http://host:5601, with any password in it percent-encoded."
        ) from None
    login, _, host = parts.netloc.rpartition("@")
    return f"{parts.scheme}://{host}{re.sub(r'(/app/.*|/+)$', '', parts.path)}", unquote(login)


def _problem(reply: urllib3.BaseHTTPResponse) -> str | None:
    try:
        body = dict(reply.json())
    except (ValueError, TypeError):
        body = {}
    if reply.status in (401, 403):
        return (
            f"refused access ({reply.status}). Set KIBANA_API_KEY, or KIBANA_USERNAME and KIBANA_PASSWORD, "
            "for an account that may import saved objects."
        )
    if 300 <= reply.status < 400:
        return "redirects elsewhere. Give the address at which Kibana opens in a browser."
    if reply.status == 200 and body.get("success") is True:
        return None
    if errors := body.get("errors"):
        return "rejected: " + ", ".join(f"{error['id']} ({error['error']['type']})" for error in errors)
    if "message" in body and reply.status != 404:
        return f"answered {reply.status}: {body['message']}"
    return (
        f"answered {reply.status}, not as a ready Kibana does. Check the port (usually 5601) and base path."
    )
