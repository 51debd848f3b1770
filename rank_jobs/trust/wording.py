"""Every ground for a judgement, in English. The search page has the same table in Korean."""

from string import Formatter

from blogspider.core.grounds import Ground
from blogspider.core.terminal import counted

_ORIGINAL = "That is taken as the original: "

SENTENCES = {
    "stamped": "{count} of its {posts:post} are mostly wording that its other posts repeat.",
    "excerpts": "{count} of its {posts:post} are short excerpts that break off with an ellipsis.",
    "thin": "{count} of its {posts:post} have no date and only a few lines of text.",
    "affiliate": "At least {count} of its {posts:post} carry affiliate or sponsored links.",
    "single_target": "{count} of its {posts:post} link to one address, {target}.",
    "flood": "{count} of its {posts:post} came out on {days:day}, {busy} or more a day.",
    "bare": "{count} of its {posts:post} are articles with no author, tag, category or source.",
    "machine_tags": "{count} of its {posts:post} have their titles, cut into words, for tags.",
    "copied": "{count} of its {posts:post} are taken from {blogs:other blog}.",
    "parked": "Its home page names none of its posts, and says {phrases}.",
    "touting_home": "Its home page names none of its posts, and touts {phrases}.",
    "touting_titles": "{count} of its {posts:post title} use words like {phrases}.",
    "link_farm": "It is one of {hosts:host} that get {inner} of their {links:incoming link} from each other.",
    "suspects": "The suspicion falls on {count} of them.",
    "blocked": "You blocked it.",
    "shared_posts": (
        "{count} of its {posts:post} are also on {original} "
        "({same_path} at the same path, {same_text} with the same fingerprint)."
    ),
    "disgraced": _ORIGINAL + "this one is blocked or spam.",
    "canonical": _ORIGINAL + "this one names it as canonical on {pages:page}.",
    "cited": _ORIGINAL + "it is linked from {sites:site}, and this one from {fewer}.",
    "credited": _ORIGINAL + "this one links to {links} of its addresses.",
    "feed": _ORIGINAL + "this one offers its feed.",
    "profile": _ORIGINAL + "this one links to a profile in its name, {name}, and to none in its own.",
    "backdated": _ORIGINAL + "{count:post} of this one are dated before the year in their addresses.",
    "earlier": _ORIGINAL + "it published {count} of those posts earlier.",
    "gatherer": _ORIGINAL + "this one holds posts of several blogs.",
    "continued": _ORIGINAL + "it went on with {count:newer post}.",
    "larger": _ORIGINAL + "it has {posts:post}, and this one {fewer}.",
    "own_domain": _ORIGINAL + "it has a domain of its own, and this one is on a shared host.",
    "shorter": _ORIGINAL + "nothing tells the two apart, and its address is the shorter or sorts first.",
    "disputed": "The evidence does not settle that, so this one is only demoted.",
    "onward": "That in turn is a copy of {original}.",
}


class _English(Formatter):
    def format_field(self, value: int | str, noun: str) -> str:
        """`{posts:post}` gives "1 post" or "1,000 posts"."""
        if isinstance(value, str):
            return value
        return counted(value, noun) if noun else f"{value:,}"


def ground(kind: str, **values: int | str) -> Ground:
    return Ground(kind, values, _English().format(SENTENCES[kind], **values))
