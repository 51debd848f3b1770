"""A blog's move to a new address."""

from contextlib import AbstractContextManager, nullcontext

from blogspider.crawl import record
from blogspider.crawl.reading import repository_writer
from blogspider.crawl.session import Session
from blogspider.index import bulk
from blogspider.model.clock import now_iso
from blogspider.model.urls import url_key


def leaving(session: Session, old_home: str | None, new_key: str) -> AbstractContextManager[None]:
    """When example.com/blog moves to example.com, its posts may stay where they are: let them be taken."""
    old_key = url_key(old_home) if old_home else new_key
    return nullcontext() if old_key == new_key else session.claims.lifted(old_key)


async def complete(session: Session, old_home: str, new_home: str, *, carry_verdict: bool) -> None:
    """Retire the old blog. A redirect must not put its verdict on a blog that already stood alone."""
    old_key, new_key = url_key(old_home), url_key(new_home)
    if old_key == new_key:
        return
    verdict = await session.get("verdicts", old_key) if carry_verdict else None
    if verdict and not await session.get("verdicts", new_key):
        repository_writer(session.repository).add_verdict(new_home, verdict["verdict"], now_iso())
        carried = verdict | {"key": new_key, "url": new_home}
        await session.writer.commit(bulk.put("verdicts", bulk.doc_id(new_key), carried))
    supersede(session, old_home, new_home)
    await session.discard(old_key, record.moved(new_home))
    session.claims.discard(old_key)
    await session.writer.commit(
        bulk.patch("blogs", bulk.doc_id(new_key), {"moved_from": old_home, "moving_from": None})
    )


def supersede(session: Session, old_home: str, new_home: str) -> None:
    """Keep a rebuild from using what the repository holds for `old_home` so far."""
    repository_writer(session.repository).add_move(old_home, new_home, now_iso())
