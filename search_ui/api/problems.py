"""Errors as API answers. All have one shape, whose `error` the page turns into advice."""

from typing import Literal

import msgspec
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from blogspider.errors import BadInput, EngineUnavailable, NothingIndexed, OtherIndexVersion
from search_ui.errors import NotFound

Code = Literal[
    "bad_request", "not_found", "nothing_indexed", "other_version", "engine_unavailable", "engine_error"
]


class Problem(msgspec.Struct):
    """`parameter` names the one at fault, if one is."""

    error: Code
    message: str
    parameter: str | None = None

    def response(self, status: int) -> Response:
        return Response(msgspec.json.encode(self), status, media_type="application/json")


def explain(error: Exception) -> Response:
    match error:
        case RequestValidationError():
            fault = error.errors()[0]
            name, reason = fault["loc"][1], fault["msg"].removeprefix("Value error, ")
            return Problem("bad_request", f"{name}: {reason}.", name).response(400)
        case BadInput():  # Every other parameter was checked before the search began.
            return Problem("bad_request", f"q: {error}", "q").response(400)
        case NotFound():
            return Problem("not_found", f"{error.parameter}: {error}", error.parameter).response(404)
        case HTTPException():
            code: Code = "not_found" if error.status_code == 404 else "bad_request"
            response = Problem(code, f"{error.detail}.").response(error.status_code)
            response.headers.update(error.headers or {})
            return response
        case NothingIndexed():
            return Problem("nothing_indexed", str(error)).response(503)
        case OtherIndexVersion():
            return Problem("other_version", str(error)).response(503)
        case EngineUnavailable():
            return Problem("engine_unavailable", str(error)).response(503)
        case _:
            return Problem("engine_error", str(error)).response(502)
