"""Who may change things: whoever has the key in the link that `serve` prints."""

import secrets

from fastapi import HTTPException, Request


class Owner:
    """The key travels in a header that our script sets. Unlike a cookie, no other site can send that."""

    def __init__(self, key: str = "") -> None:
        self.key = key or secrets.token_urlsafe(24)
        self._ticket: str | None = None

    def ticket(self) -> str:
        """Works once in place of the key. For a browser's command line, which other accounts can read."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    async def admit(self, request: Request) -> None:
        given = request.headers.get("authorization", "").removeprefix("Bearer ").encode()
        if self._ticket and secrets.compare_digest(given, self._ticket.encode()):
            self._ticket = None
        elif not secrets.compare_digest(given, self.key.encode()):
            advice = "This needs the key in the link that `blogspider serve` printed"
            raise HTTPException(401, advice, {"www-authenticate": "Bearer"})
