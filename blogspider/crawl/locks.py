"""Who may write the crawler's documents: the workers of one split of the hosts, or one reindex."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from blogspider.crawl.limits import Share
from blogspider.index.lease import LeaseTaken, held, lease
from blogspider.index.store import Store

REINDEX, ITEMS = "reindex", "items-"


def crawl_lease(store: Store, share: Share) -> AbstractContextManager[None]:
    ours = {share.lease_of(number) for number in range(1, share.workers + 1)}
    return _alone(
        store,
        share.lease_of(share.number),
        lambda name: name == REINDEX or (_is_crawl(name) and name not in ours),
    )


def reindex_lease(store: Store) -> AbstractContextManager[None]:
    return _alone(store, REINDEX, lambda name: _is_crawl(name) or name.startswith(ITEMS))


def items_lease(store: Store) -> AbstractContextManager[None]:
    """For another spider, which may run beside a crawl. A reindex would switch its posts away."""
    return _alone(store, ITEMS + secrets.token_hex(4), lambda name: name == REINDEX)


def switch_lease(store: Store) -> AbstractContextManager[None]:
    """Held for moments: a verdict is applied before a reindex switches over, or after, but not across."""
    return lease(store, "switch", on_wait=lambda holder: None)


def is_crawling(store: Store) -> bool:
    return any(_is_crawl(name) or name.startswith(ITEMS) for name in held(store))


def _is_crawl(name: str) -> bool:
    return name.startswith("crawl-")


@contextmanager
def _alone(store: Store, name: str, conflicts: Callable[[str], bool]) -> Iterator[None]:
    with lease(store, name):  # Taken before looking, so that two rivals cannot both see a clear field.
        if any(map(conflicts, held(store))):
            raise LeaseTaken("A crawl or a reindex is running. Try again when it has ended.")
        yield
