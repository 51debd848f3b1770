"""What the rank jobs learned about terms, read once for each search."""

from collections.abc import Iterable

from blogspider.index.store import Store
from blogspider.model.learned import Learned
from blogspider.model.records import Json


class Lexicon:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._known: dict[str, Learned | None] = {}

    def __contains__(self, term: str) -> bool:
        return self.get(term) is not None

    def get(self, term: str) -> Learned | None:
        """Of the terms that were fetched."""
        return self._known.get(term)

    def label(self, term: str) -> str:
        return learned.label if (learned := self.get(term)) else term

    def fetch(self, terms: Iterable[str]) -> None:
        if missing := sorted(set(terms) - self._known.keys()):
            self._known |= dict.fromkeys(missing)
            self.find({"terms": {"term": missing}}, len(missing))

    def find(self, query: Json, size: int) -> list[Learned]:
        """The topics that match a query on the `terms` index: the best match first, then the prominent."""
        order = [{"_score": "desc"}, {"prominence": "desc"}, {"term": "asc"}]
        hits = self.store.search("terms", {"query": query, "sort": order, "size": size})["hits"]["hits"]
        found = [Learned.of(hit["_source"]) for hit in hits]
        self._known |= {learned.term: learned for learned in found}
        return found
