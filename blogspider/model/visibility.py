"""What a visitor may see of a blog. `visibility` alone decides that, for every command and every job."""

import msgspec

from blogspider.model.absence import Absence, Stage
from blogspider.model.blog_state import State
from blogspider.model.grounds import Ground
from blogspider.model.verdicts import Ruling, command_of

SUSPECT_SCORE = 0.15  # Worth the owner's look, at no cost to the blog.
DEMOTED_SCORE = 0.3  # One mild habit in full.
HIDDEN_SCORE = 0.8  # More than any evidence gives that an honest blog could show too.
HIDDEN_LOSS = 0.8  # Two crawls of one site share this much.

BLOCKED = Ground("blocked", {}, "You blocked it.")
BLOCKED_AS_SPAM = Ground("blocked_as_spam", {}, "You blocked it as spam.")
UNPROVEN = Ground("unproven", {}, "An honest blog can look the same, so it is only demoted.")
ABSENT = {
    Stage.OPTED_OUT: Ground("opted_out", {}, "Its robots.txt names this crawler and bars it."),
    Stage.SOLD: Ground("sold", {}, "Its domain is parked, or has a new owner."),
    Stage.DEAD: Ground("dead", {}, "It has been unreachable for 90 days or more."),
}
OWN_GROUNDS = (BLOCKED, BLOCKED_AS_SPAM, UNPROVEN, *ABSENT.values())  # The rank jobs give all others.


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


class Injection(msgspec.Struct, frozen=True, gc=False):
    """Spam posts within an honest blog."""

    posts: list[str] = []  # Their keys.
    grounds: list[Ground] = []


class Finding(msgspec.Struct, frozen=True, gc=False):
    """What the evidence says of a blog. It is kept under any verdict, so that an undo needs no rank run."""

    spam: Spam = Spam()
    copying: Copying = Copying()
    injection: Injection = Injection()


class CrawlFacts(msgspec.Struct, kw_only=True, gc=False):
    """The fields of a blog's crawl state that bear on its visibility. They are read by these names."""

    state: State | None = None
    absence: Absence | None = None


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
    injected_posts: int = 0  # Kept out, while the rest of the blog is shown.
    unreachable_since: str | None = None  # Only once that has lasted two weeks.
    grounds: list[Ground] = []  # All reasons, also for a mere suspicion, in a form that can be translated.


def visibility(finding: Finding, verdict: Ruling | None, crawl: CrawlFacts) -> Visibility:
    """The first rule that applies decides."""
    if verdict == "remove":
        return Visibility(hidden=True, weight=0.0, verdict=verdict)
    if verdict in ("block", "spam"):
        why = BLOCKED_AS_SPAM if verdict == "spam" else BLOCKED
        return _by_evidence(Finding(Spam(1.0, [why.kind], [why])), command_of(verdict))
    if crawl.state is State.REMOVED:  # The removal is lifted. What is read afresh is judged before it shows.
        return Visibility(hidden=True, weight=0.0, verdict=verdict)
    visible, absence = _by_evidence(Finding() if verdict == "allow" else finding, verdict), crawl.absence
    if absence is None or absence.stage is Stage.FAILING or crawl.state is State.MOVED:
        return visible
    is_the_authors_wish = absence.stage is Stage.OPTED_OUT  # Which `allow` does not overrule.
    visible.unreachable_since = None if is_the_authors_wish else absence.since
    if absence.stage in ABSENT and (is_the_authors_wish or verdict != "allow"):
        visible.hidden, visible.weight = True, 0.0
        visible.grounds.insert(0, ABSENT[absence.stage])
    return visible


def _by_evidence(finding: Finding, verdict: str | None) -> Visibility:
    score, copying = finding.spam.score, finding.copying
    spam = finding.spam if score >= DEMOTED_SCORE else Spam()
    hidden = score >= HIDDEN_SCORE or copying.hides
    spam_grounds = [*spam.grounds, UNPROVEN] if spam.score and not hidden else spam.grounds
    hints = finding.spam.grounds if SUSPECT_SCORE <= score < DEMOTED_SCORE else []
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
        injected_posts=len(finding.injection.posts),
        grounds=[*spam_grounds, *hints, *copying.grounds, *finding.injection.grounds],
    )
