"""Errors as API answers. All have one shape, whose `error` and `remedy` the page turns into advice."""

from typing import Literal

import msgspec
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from blogspider.errors import BadInput, EngineUnavailable, NothingIndexed, OtherIndexVersion
from search_ui.api.console import Repair
from search_ui.api.replies import as_json
from search_ui.errors import EngineStopped, NotFound

Code = Literal[
    "bad_request", "not_owner", "not_found", "nothing_indexed", "other_version", "engine_unavailable",
    "engine_error", "not_ready",
]  # fmt: skip
Remedy = Repair | Literal["discover", "status", "wait"]

_CODES: dict[int, Code] = {401: "not_owner", 404: "not_found", 503: "not_ready"}


class Problem(msgspec.Struct):
    """`parameter` names the one at fault, if one is. `command` carries out the `remedy`."""

    error: Code
    message: str
    parameter: str | None = None
    remedy: Remedy | None = None
    command: str | None = None

    def response(self, status: int) -> Response:
        return as_json(self, status)


def explain(error: Exception, parameter: str | None) -> tuple[int, Problem]:
    """The status and the answer. `parameter` is the one that can pass the first checks and yet be bad."""
    match error:
        case RequestValidationError():
            fault = error.errors()[0]
            name, reason = str(fault["loc"][:2][-1]), fault["msg"].removeprefix("Value error, ")
            return 400, Problem("bad_request", f"{name}: {reason}.", name)
        case BadInput():
            return 400, Problem(
                "bad_request", f"{parameter}: {error}" if parameter else str(error), parameter
            )
        case NotFound():
            return 404, Problem("not_found", f"{error.parameter}: {error}", error.parameter)
        case HTTPException():
            return error.status_code, Problem(
                _CODES.get(error.status_code, "bad_request"), f"{error.detail}."
            )
        case NothingIndexed():
            return 503, Problem("nothing_indexed", str(error))
        case OtherIndexVersion():
            return 503, Problem("other_version", str(error))
        case EngineStopped():
            return 503, Problem("engine_unavailable", str(error), remedy="engine start")
        case EngineUnavailable():
            return 503, Problem("engine_unavailable", str(error))
        case _:
            return 502, Problem("engine_error", str(error))
