"""Working through the to-do list, for the command that wrote it or for one that was killed."""

from contextlib import suppress

from blogspider.config import Config
from blogspider.crawl import removal
from blogspider.crawl.locks import switch_lease
from blogspider.engine import attach
from blogspider.errors import BlogspiderError
from blogspider.index import schema
from blogspider.index.store import Store
from blogspider.index.verdicts import read_verdicts
from blogspider.repository.to_do import Chore, ToDoList
from rank_jobs.trust.publishing import verdicts_lease
from rank_jobs.verdicts import apply_verdicts


def show_verdicts(store: Store, to_do: ToDoList) -> None:
    """Under the switch lease and the verdicts lease."""
    removal.align_indices(store)
    apply_verdicts(store, read_verdicts(store), set[str]().union(*to_do.entries(Chore.SHOW)))
    to_do.tick_off(Chore.SHOW)


def finish_for_another(config: Config, to_do: ToDoList) -> None:
    with suppress(BlogspiderError):  # The command that is to follow meets the same fault, and reports it.
        store = attach(config)
        schema.require(store)
        if to_do.entries(Chore.SHOW):
            with switch_lease(store), verdicts_lease(store):
                show_verdicts(store, to_do)
        removal.carry_out(store, to_do)
