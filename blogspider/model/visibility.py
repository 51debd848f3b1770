"""What a visitor may see of a blog. `visibility` alone decides that, for every command and every job."""

import msgspec

from blogspider.model.blog_state import State
from blogspider.model.grounds import Ground
from blogspider.model.verdicts import Ruling

DEMOTED_SCORE = 0.3  # One mild habit in full. Less is noise, and costs nothing.
HIDDEN_SCORE = 0.8  # More than any evidence gives that an honest blog could show too.
HIDDEN_LOSS = 0.8  # Two crawls of one site share this much.

BLOCKED = Ground("blocked", {}, "You blocked it.")
UNPROVEN = Ground("unproven", {}, "An honest blog can look the same, so it is only demoted.")
OWN_GROUNDS = (BLOCKED, UNPROVEN)  # The rank jobs give all others.


class Spam(msgspec.Struct, frozen=True, gc=False):
    score: float = 0.0
    signals: list[str] = []  # The strongest first.
    grounds: list[Ground] = []


class Copying(msgspec.Struct, frozen=True, gc=False):
    """That of a mirror, or of an aggregator, which names no original."""

    original: str | None = None
    grade: str | None = None
    loss: float = 0.0  # The share of its weight that it loses, as it adds nothing to the original.
    grounds: list[Ground] = []

    @property
    def hides(self) -> bool:
        return self.loss >= HIDDEN_LOSS


class Finding(msgspec.Struct, frozen=True, gc=False):
    """What the evidence says of a blog. It is kept under any verdict, so that an undo needs no rank run."""

    spam: Spam = Spam()
    copying: Copying = Copying()


class CrawlFacts(msgspec.Struct, kw_only=True, gc=False):
    """The fields of a blog's crawl state that bear on its visibility. They are read by these names."""

    state: State | None = None


class Visibility(msgspec.Struct, kw_only=True, gc=False):
    """Fields of the blog's document, which are always written together."""

    hidden: bool = False
    weight: float | None = None  # None until the blog is first judged.
    verdict: str | None = None
    spam_score: float = 0.0
    is_spam: bool = False
    spam_signals: list[str] = []
    spam_reasons: list[str] = []
    mirror_of: str | None = None
    mirror_grade: str | None = None
    mirror_reasons: list[str] = []
    grounds: list[Ground] = []  # The spam and mirror reasons again, for the search page to translate.


def visibility(finding: Finding, verdict: Ruling | None, crawl: CrawlFacts) -> Visibility:
    """The first rule that applies decides."""
    if verdict == "remove":
        return Visibility(hidden=True, weight=0.0, verdict=verdict)
    if verdict == "block":
        return _by_evidence(Finding(Spam(1.0, ["blocked"], [BLOCKED])), verdict)
    if crawl.state is State.REMOVED:  # The removal is lifted. What is read afresh is judged before it shows.
        return Visibility(hidden=True, weight=0.0, verdict=verdict)
    return _by_evidence(Finding() if verdict == "allow" else finding, verdict)


def _by_evidence(finding: Finding, verdict: str | None) -> Visibility:
    score, copying = finding.spam.score, finding.copying
    spam = finding.spam if score >= DEMOTED_SCORE else Spam()
    hidden = score >= HIDDEN_SCORE or copying.hides
    spam_grounds = [*spam.grounds, UNPROVEN] if spam.score and not hidden else spam.grounds
    return Visibility(
        hidden=hidden,
        weight=0.0 if hidden else round((1 - spam.score) * (1 - copying.loss), 2),
        verdict=verdict,
        spam_score=score,
        is_spam=score >= HIDDEN_SCORE,
        spam_signals=spam.signals,
        spam_reasons=[why.text for why in spam_grounds],
        mirror_of=copying.original,
        mirror_grade=copying.grade,
        mirror_reasons=[why.text for why in copying.grounds],
        grounds=spam_grounds + copying.grounds,
    )
