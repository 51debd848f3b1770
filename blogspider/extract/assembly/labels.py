"""A post's own tags, categories and author, as against the clouds and lists that every page shows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from blogspider.extract import roles
from blogspider.extract.assembly.draft import NEAR, Draft, distinct, is_usual
from blogspider.extract.assembly.label_lists import LabelLists
from blogspider.extract.limits import MAX_LABELS, MAX_NAME_LENGTH
from blogspider.extract.markup.marks import IN_CLASSES
from blogspider.extract.page import FeedEntry, Label, LabelKind

SMALLEST_CLOUD = 4  # Fewer labels than this may well be the same on most posts.
LONGEST_CAPTION = 120  # With more unlinked text, a line is a sentence that happens to link to a tag.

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
    def __init__(self, drafts: Sequence[Draft], lists: LabelLists) -> None:
        pages = distinct(drafts)
        self._lists = lists
        self._titles = {draft.title for draft in drafts}
        counts = Counter(signature for draft in pages for signature in set(map(_signature, _groups(draft))))
        self._constant = {signature for signature, count in counts.items() if is_usual(count, len(pages))}
        # Where some post lacks one of the usual labels, they are each post's own.
        usual = dict(self._constant)
        self._varying = {slot for slot, texts in counts if slot in usual and not texts >= usual[slot]} - {
            slot for slot, count in Counter(slot for slot, _ in self._constant).items() if count > 1
        }

    def of(self, draft: Draft) -> tuple[list[str], list[str]]:
        """Tags and categories."""
        on_page = [] if draft.from_feed else self._on_page(draft)
        entry = draft.entry or FeedEntry("", "")

        def of_kind(kind: LabelKind, field: str, in_feed: list[str]) -> list[str]:
            shown = [label for label in on_page if label.kind == kind]
            found = cleaned_labels([label.text for label in shown] + in_feed) if shown or in_feed else []
            if found:
                sources = [*map(_source, shown), *["the feed"] * bool(in_feed)]
                draft.sources[field] = ", ".join(dict.fromkeys(sources))
            elif not entry.labels and (found := cleaned_labels(self._lists.of(draft, kind))):
                draft.sources[field] = f"the {kind} pages that list it"
            return found

        categories = of_kind("category", "categories", entry.categories)
        known = set(map(str.casefold, categories))
        return of_kind("tag", "tags", [x for x in entry.labels if x.casefold() not in known]), categories

    def _on_page(self, draft: Draft) -> list[Label]:
        """Guesses, class names and keywords are poor copies, which only fill a gap."""
        own = [label for group in _groups(draft) if self._is_own(group, draft) for label in group]
        own = [label for label in own if not (label.guessed and label.text in self._titles)]
        labels = [label for label in own if label.slot not in (IN_CLASSES, "keywords")]
        certain = {(label.kind, label.slot) for label in labels if label.line >= 0 and not label.guessed}
        shown = {kind for kind, _ in certain}
        labels = [x for x in labels if not x.guessed or x.kind not in shown or (x.kind, x.slot) in certain]
        labels = [label for label in labels if not _joins_others(label, labels)]
        labels.sort(key=lambda label: label.line < 0)
        kinds = {label.kind for label in labels}
        labels += [label for label in own if label.slot == IN_CLASSES and label.kind not in kinds]
        return labels or own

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
        is_counted = all(_COUNT.search(label.text) for label in group)
        if is_counted and (is_constant or group[-1].line > line) and not _is_in_post(line, draft):
            return False
        if is_constant:
            is_beside = len(group) < SMALLEST_CLOUD and distance <= NEAR / 2 and not zone & roles.FURNITURE
            is_posts = group[0].slot in self._varying or _is_in_post(line, draft)
            return is_beside and is_posts and not group[0].guessed
        if zone & roles.FURNITURE:
            return distance <= 2
        if draft.start <= line < draft.end and not zone & roles.BYLINE:
            outline, last = draft.page.outline, group[-1].line
            unlinked = len(outline.lines[last]) - outline.linked[last] if last < draft.end else 0
            return distance <= 3 and unlinked <= LONGEST_CAPTION + len(", ") * len(group)
        return distance <= NEAR or bool(zone & roles.BYLINE and line < draft.end)


def _is_in_post(line: int, draft: Draft) -> bool:
    """Between the title and the end of the text, or in the innermost element that holds both."""
    top = draft.start if draft.title_line is None else min(draft.title_line, draft.start)
    around = [box for box in draft.page.outline.boxes if box.start <= top and draft.end <= box.end]
    post = next((box for box in around if box.role & roles.ENTRY), next(iter(around), None))
    return post is not None and post.start <= line < post.end


def _joins_others(label: Label, labels: list[Label]) -> bool:
    """Some generators declare all of a post's tags once more, joined by spaces."""
    if label.line >= 0 or " " not in label.text:
        return False
    others = {x.text.casefold() for x in labels if x.slot != label.slot and x.kind == label.kind}
    text = label.text.casefold()
    return text not in others and set(text.split()) <= {word for other in others for word in other.split()}


def _source(label: Label) -> str:
    if label.slot == IN_CLASSES:
        return "the classes of the post's element"
    return f"metadata ({label.slot})" if label.line < 0 else label.slot


def author_of(draft: Draft) -> str | None:
    outline = draft.page.outline
    near = sorted((draft.distance(line), len(name), name) for line, name in outline.authors if name)
    shown = [_BY.sub("", name) for distance, _, name in near if distance <= NEAR]
    in_feed = draft.entry.author if draft.entry else ""
    names = ((draft.page.meta.author, "metadata"), *((x, "the byline") for x in shown), (in_feed, "the feed"))
    for name, source in names:
        if name and not _NO_NAME.search(name):
            draft.sources["author"] = source
            return name.strip('"')
    return None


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
    return group[0].slot, frozenset(_COUNT.sub("", label.text) for label in group)


def cleaned_labels(texts: Iterable[str]) -> list[str]:
    labels: dict[str, str] = {}
    for text in texts:
        if label := _label_in(text):
            labels.setdefault(label.casefold(), label)
    return list(labels.values())[:MAX_LABELS]


@lru_cache(maxsize=1024)
def _label_in(text: str) -> str:
    text = _COUNT.sub("", text).lstrip("#＃ ").strip(" ,;|·'")
    is_label = any(map(str.isalnum, text)) and len(text) <= MAX_NAME_LENGTH and not _CAPTION.fullmatch(text)
    return text if is_label else ""
