"""A post's own tags, categories and author, as against the clouds and lists that every page shows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from blogspider.extract import roles
from blogspider.extract.draft import Draft, distinct, is_usual
from blogspider.extract.limits import MAX_LABELS, MAX_NAME_LENGTH
from blogspider.extract.page import Label

NEAR = 8  # Lines between the post and its tags.
SMALLEST_CLOUD = 4  # Fewer labels than this may well be the same on most posts.

_COUNT = re.compile(r"\s*\(\d+\)$")
_CAPTION = re.compile(
    r"(?:tags?|tagged|categor(?:y|ies)|labels?|태그|카테고리|분류 전체보기)\W*", re.IGNORECASE
)
_BY = re.compile(r"^(?:(?:posted|written) )?(?:by|author)\b:?\s*", re.IGNORECASE)

Group = tuple[Label, ...]


class Labels:
    def __init__(self, drafts: Sequence[Draft]) -> None:
        pages = distinct(drafts)
        counts = Counter(signature for draft in pages for signature in set(map(_signature, _groups(draft))))
        self._constant = {signature for signature, count in counts.items() if is_usual(count, len(pages))}

    def of(self, draft: Draft) -> tuple[list[str], list[str]]:
        """Tags and categories. What the page shows comes first, and what it only declares fills a gap."""
        own = [label for group in _groups(draft) if self._is_own(group, draft) for label in group]
        shown = [label for label in own if label.line >= 0]
        declared = [label for label in own if label.line < 0 and (label.slot != "keywords" or not shown)]
        kinds = {label.kind for label in shown}
        labels = shown + [label for label in declared if label.kind not in kinds]
        categories = _cleaned(label.text for label in labels if label.kind == "category")
        tags = _cleaned(label.text for label in labels if label.kind == "tag")
        if draft.entry:
            known = {text.casefold() for text in categories}
            tags = _cleaned([*tags, *(text for text in draft.entry.labels if text.casefold() not in known)])
        return tags, categories

    def _is_own(self, group: Group, draft: Draft) -> bool:
        is_constant, line = _signature(group) in self._constant, group[0].line
        if line < 0:
            return not is_constant or group[0].slot.startswith("article:")
        zones = draft.page.outline.zones
        zone = zones[line] if line < len(zones) else 0
        distance = min(draft.distance(line), draft.distance(group[-1].line))
        if zone & roles.COMMENTS or len(group) > MAX_LABELS:
            return False
        if is_constant:
            return len(group) < SMALLEST_CLOUD and distance <= NEAR / 2 and not zone & roles.FURNITURE
        if zone & roles.FURNITURE:
            return distance <= 2
        is_in_text = draft.start <= line < draft.end and not zone & roles.BYLINE
        return distance <= (3 if is_in_text else NEAR) or bool(zone & roles.BYLINE and line < draft.end)


def author_of(draft: Draft) -> str | None:
    outline = draft.page.outline
    near = sorted((draft.distance(line), len(name), name) for line, name in outline.authors if name)
    shown = [_BY.sub("", name) for distance, _, name in near if distance <= NEAR]
    names = (draft.page.meta.author, *shown, draft.entry.author if draft.entry else "")
    return next(filter(None, names), None)


def _groups(draft: Draft) -> list[Group]:
    """Runs of labels that stand together in one place."""
    groups: list[list[Label]] = []
    for label in (*draft.page.meta.labels, *draft.page.outline.labels):
        last = groups[-1][-1] if groups else None
        if last and (last.slot, last.kind) == (label.slot, label.kind) and label.line - last.line <= 2:
            groups[-1].append(label)
        else:
            groups.append([label])
    return [tuple(group) for group in groups]


def _signature(group: Group) -> tuple[str, frozenset[str]]:
    return group[0].slot, frozenset(label.text for label in group)


def _cleaned(texts: Iterable[str]) -> list[str]:
    labels: dict[str, str] = {}
    for text in texts:
        text = _COUNT.sub("", text).lstrip("#＃ ").strip(" ,;|·")
        if any(map(str.isalnum, text)) and len(text) <= MAX_NAME_LENGTH and not _CAPTION.fullmatch(text):
            labels.setdefault(text.casefold(), text)
    return list(labels.values())[:MAX_LABELS]
