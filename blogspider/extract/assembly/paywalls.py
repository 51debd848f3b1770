"""The invitation to pay or sign in that ends a post for members. It may stand on only one post."""

import re
from collections import Counter
from collections.abc import Sequence

from blogspider.extract import roles
from blogspider.extract.assembly.draft import Draft

MOST_LINES, LONGEST = 12, 700  # A larger box named "paywall" holds the paid text itself.
MOST_LOOSE_LINES, LONGEST_LOOSE_LINE = 4, 200  # Where it has no box of its own.

_BOX_NAME = re.compile(
    r"paywall|upgrade|cta\b|member|gate\b|gated|restrict|locked|premium|sign-?up", re.IGNORECASE
)
_WORDING = re.compile(
    r"\b(?:is|are|reserved|available|only) (?:only )?(?:for|to) (?:\w+ ){0,2}"
    r"(?:subscriber|member|supporter|patron)s|\b(?:subscriber|member|supporter|patron)s?[ -]only\b"
    r"|\balready (?:have an account|an? (?:paid )?(?:subscriber|member))"
    r"|\b(?:subscribe|(?:sign|log) ?(?:up|in)|logged in|upgrade|join|become an?)\b[^.]{0,60}"
    r" to (?:keep reading|continue|read|unlock|view)\b|(?:유료|멤버십|구독자|회원) ?(?:\w+ )?전용"
    r"|(?:구독|로그인|가입|결제)(?:하시?면|하고| 후)[^.]{0,30}(?:읽|열람|보실|볼 수)",
    re.IGNORECASE,
)


def drop_invitations(drafts: Sequence[Draft]) -> None:
    last_lines = Counter(line for draft in drafts for line in set(_lines(draft, draft.kept[-MOST_LINES:])))
    for draft in drafts:
        if draft.kept and (start := _start_of_invitation(draft, last_lines)) is not None:
            draft.kept = [number for number in draft.kept if number < start]


def _start_of_invitation(draft: Draft, last_lines: Counter[str]) -> int | None:
    outline, tail = draft.page.outline, draft.kept[-MOST_LINES:]
    for box in reversed(outline.boxes):  # Outer ones first.
        if draft.start <= box.start <= tail[-1] < box.end <= box.start + MOST_LINES:
            is_named = bool(_BOX_NAME.search(box.slot.rpartition(">")[2]))
            holds_preview = box.role & (roles.BODY | roles.ENTRY) or (
                box.start <= draft.kept[0] and not is_named
            )
            inside = [number for number in tail if number >= box.start]
            if not holds_preview and _is_invitation(draft, inside, inside, last_lines, is_named=is_named):
                return box.start
    loose = tail[-MOST_LOOSE_LINES:]
    for i, start in enumerate(loose):
        is_short = len(outline.lines[start]) <= LONGEST_LOOSE_LINE
        if is_short and _is_invitation(draft, loose[i:], [start], last_lines, is_named=False):
            return start
    return None


def _is_invitation(
    draft: Draft, numbers: list[int], telling: list[int], last_lines: Counter[str], *, is_named: bool
) -> bool:
    """It takes two signs. The wording, or a caption with a link to a form, must be in the `telling` lines."""
    outline, lines = draft.page.outline, _lines(draft, numbers)
    if sum(map(len, lines)) > LONGEST or outline.zones[numbers[0]] & roles.CODE:
        return False
    is_repeated = all(last_lines[line] > 1 for line in lines)
    is_linked = any(outline.linked[number] for number in numbers)
    if not (is_repeated or is_linked):
        return is_named and bool(_WORDING.search(" ".join(lines)))
    has_form = len(telling) > 1 and any(outline.zones[number] & roles.SIGN_UP for number in telling)
    return is_named or (has_form and is_repeated) or bool(_WORDING.search(" ".join(_lines(draft, telling))))


def _lines(draft: Draft, numbers: list[int]) -> list[str]:
    return [draft.page.outline.lines[number] for number in numbers]
