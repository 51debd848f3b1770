"""Answers in the OpenAPI description. They are msgspec structs, which FastAPI cannot describe itself."""

from typing import Any

import msgspec

from blogspider.model.records import Json
from search_ui.api.problems import Problem

_REFERENCE = "#/components/schemas/{name}"


class Answers:
    """Collects the types that routes answer with."""

    def __init__(self) -> None:
        self._types: list[type] = []

    def of(self, kind: type, *other_media: str) -> dict[int | str, Json]:
        """The `responses` of a route that answers with `kind`."""
        others = {media: {"schema": {"type": "string"}} for media in other_media}
        return {
            200: {"description": "The answer.", "content": self._json(kind) | others},
            "4XX": {"description": "A parameter is wrong or names nothing.", "content": self._json(Problem)},
            "5XX": {
                "description": "The engine is down, or nothing is indexed.",
                "content": self._json(Problem),
            },
        }

    def components(self) -> dict[str, Any]:
        return {"schemas": msgspec.json.schema_components(self._types, ref_template=_REFERENCE)[1]}

    def _json(self, kind: type) -> Json:
        self._types.append(kind)
        return {"application/json": {"schema": {"$ref": _REFERENCE.format(name=kind.__name__)}}}
