"""A post's own tags, categories and author, as against the clouds and lists that every page shows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from blogspider.extract import roles
from blogspider.extract.assembly.draft import NEAR, Draft, distinct, is_usual
from blogspider.extract.limits import MAX_LABELS, MAX_NAME_LENGTH
from blogspider.extract.markup.marks import IN_CLASSES
from blogspider.extract.page import Label

SMALLEST_CLOUD = 4  # Fewer labels than this may well be the same on most posts.

_COUNT = re.compile(r"\s*\(\d+\)$")
_CAPTION = re.compile(
    r"(?:tags?|tagged|categor(?:y|ies)|labels?|uncategori[sz]ed|posts?"
    r"|태그|카테고리(?: 없음| 이동)?|미분류|분류 전체보기)\W*",
    re.IGNORECASE,
)
# An email address, a page's title, a path, or the caption before a date.
_NO_NAME = re.compile(r"\w@\w+\.| \| |/\w+/|^(?:posted|published) (?:on|in)$", re.IGNORECASE)
_BY = re.compile(r"^(?:(?:posted|written|(?:view )?all posts) )?(?:by|author)\b:?\s*", re.IGNORECASE)

Group = tuple[Label, ...]


class Labels:
    def __init__(self, drafts: Sequence[Draft]) -> None:
        pages = distinct(drafts)
        self._titles = {draft.title for draft in drafts}
        counts = Counter(signature for draft in pages for signature in set(map(_signature, _groups(draft))))
        self._constant = {signature for signature, count in counts.items() if is_usual(count, len(pages))}

    def of(self, draft: Draft) -> tuple[list[str], list[str]]:
        """Tags and categories. Keywords and class names are poor copies, which only fill a gap."""
        own = [label for group in _groups(draft) if self._is_own(group, draft) for label in group]
        own = [label for label in own if not (label.guessed and label.text in self._titles)]
        labels = [label for label in own if label.slot not in (IN_CLASSES, "keywords")]
        labels.sort(key=lambda label: label.line < 0)
        kinds = {label.kind for label in labels}
        labels += [label for label in own if label.slot == IN_CLASSES and label.kind not in kinds]
        labels = labels or own
        categories = _cleaned(label.text for label in labels if label.kind == "category")
        tags = _cleaned(label.text for label in labels if label.kind == "tag")
        if draft.entry:
            categories = _cleaned([*categories, *draft.entry.categories])
            known = {text.casefold() for text in categories}
            tags = _cleaned([*tags, *(text for text in draft.entry.labels if text.casefold() not in known)])
        return tags, categories

    def _is_own(self, group: Group, draft: Draft) -> bool:
        is_constant, line = _signature(group) in self._constant, group[0].line
        if line < 0:
            return not is_constant
        if group[0].slot == IN_CLASSES:
            return line <= draft.start and draft.distance(line) <= NEAR
        zone = draft.zone(line)
        distance = min(draft.distance(line), draft.distance(group[-1].line))
        if zone & roles.COMMENTS or len(group) > MAX_LABELS:
            return False
        if group[0].guessed and (distance > NEAR / 2 or zone & roles.FURNITURE or zone & roles.HEADING):
            return False
        if is_constant and group[0].guessed:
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
    return next((name.strip('"') for name in names if name and not _NO_NAME.search(name)), None)


def _groups(draft: Draft) -> list[Group]:
    """Runs of labels that stand together in one place."""
    groups: list[list[Label]] = []
    for label in (*draft.page.meta.labels, *draft.page.outline.labels):
        last = groups[-1][-1] if groups else None
        if (
            last
            and (last.slot, last.kind, last.guessed) == (label.slot, label.kind, label.guessed)
            and label.line - last.line <= 2
        ):
            groups[-1].append(label)
        else:
            groups.append([label])
    return [tuple(group) for group in groups]


def _signature(group: Group) -> tuple[str, frozenset[str]]:
    return group[0].slot, frozenset(label.text for label in group)


def _cleaned(texts: Iterable[str]) -> list[str]:
    labels: dict[str, str] = {}
    for text in texts:
        text = _COUNT.sub("", text).lstrip("#＃ ").strip(" ,;|·'")
        if any(map(str.isalnum, text)) and len(text) <= MAX_NAME_LENGTH and not _CAPTION.fullmatch(text):
            labels.setdefault(text.casefold(), text)
    return list(labels.values())[:MAX_LABELS]
