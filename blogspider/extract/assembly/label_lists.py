"""Some themes show no tags on a post, but list the post on the page of each of its tags."""

import re
from collections import Counter
from collections.abc import Mapping

from blogspider.extract.assembly.draft import Draft
from blogspider.extract.page import LabelKind, Page
from blogspider.extract.paths import label_of_list
from blogspider.extract.text import folded

TITLE_OPENING = 20  # Lists may cut a title short.


class LabelLists:
    def __init__(self, pages: Mapping[str, Page]) -> None:
        # For each post, the lists that link to it, each with the link's text.
        self._links: dict[str, list[tuple[int, str]]] = {}
        self._labels: list[tuple[LabelKind, str]] = []
        for key, page in pages.items():
            if page.outline.link_texts and (label := label_of_list(key)):
                for target, text in page.outline.link_texts:
                    self._links.setdefault(target, []).append((len(self._labels), text))
                self._labels.append((label[0], _spelling(label[1], page.meta.title)))

    def of(self, draft: Draft, kind: LabelKind) -> list[str]:
        """The labels whose pages link to the post by its title, more often than a sidebar on each does."""
        if draft.key not in self._links:
            return []
        title = folded(draft.title)[:TITLE_OPENING]
        counts = Counter(n for n, text in self._links[draft.key] if title and title in folded(text))
        ranked = sorted(counts.values())
        unlinked = len(self._labels) - len(ranked)
        # The lower quartile, since a sidebar may have changed between one page's fetch and another's.
        quartile = len(self._labels) // 4 - unlinked
        in_sidebar = ranked[quartile] if 0 <= quartile < len(ranked) else 0
        return [
            self._labels[n][1]
            for n, count in counts.items()
            if count > in_sidebar and self._labels[n][0] == kind
        ]


def _spelling(slug: str, title: str) -> str:
    """As the page's title has it: "App Store" for app-store."""
    words = [re.escape(word) for word in re.split(r"[-_ ]+", slug[:100]) if word]
    found = re.search(r"(?<!\w)" + r"\W{0,3}".join(words) + r"[+#]*(?!\w)", title, re.IGNORECASE)
    return found[0] if found else slug.replace("-", " ")
