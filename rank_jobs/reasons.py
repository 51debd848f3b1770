"""Every ground for a finding, in English. The search page has the same table in Korean."""

from string import Formatter

from blogspider.model.grounds import Ground
from blogspider.terminal import counted

_ORIGINAL = "The original was chosen because "

SENTENCES = {
    "stamped": "{count} of its {posts:post} are mostly wording that its other posts repeat.",
    "excerpts": "{count} of its {posts:post} are short excerpts that break off and link to a source.",
    "thin": "{count} of its {posts:post} have no date and only a few lines of text.",
    "affiliate": "{count} of its {posts:post} carry affiliate or sponsored links.",
    "single_target": "{count} of its {posts:post} link to one address, {target}.",
    "flood": "{count} of its {posts:post} came out on {days:day}, {busy} or more a day.",
    "filled_in": "{count} of {posts:post} examined are one text with words of the title put in.",
    "machine_tags": "{count} of its {posts:post} have their titles, cut into words, for tags.",
    "dump": "{count} of its {posts:post} came out within {days:day}, and then it fell silent.",
    "parked": "Its home page names none of its posts, and says {phrases}.",
    "touting_home": "Its home page names none of its posts, and touts {phrases}.",
    "touting_titles": "{count} of its {posts:post title} use words like {phrases}.",
    "link_farm": "It is one of {hosts:host} that get {inner} of their {links:incoming link} from each other.",
    "suspects": "The suspicion falls on {count} of them.",
    "partner": (
        "Within a few steps, {outward}% of its links lead to known spam, "
        "and {inward}% of the links to it come from there."
    ),
    "network": (
        "It trades links near known spam: {count} of the {hosts:host} that it links to are suspects, "
        "as are {back} that link to it."
    ),
    "company": "Trust does not explain its rank, and those who link to it mostly boost other such hosts.",
    "same_operator": "Its operator runs {count:other site} with signs of spam, such as {example}.",
    "same_template": "It shares links or wording with {count:suspect site}, such as {example}.",
    "injected": (
        '{count} of its {posts:post} are sales talk that is foreign to the blog, such as "{title}". '
        "They are kept out. The site may have been hacked."
    ),
    "shared_posts": (
        "{count} of its {posts:post} are also on {original} "
        "({same_path} at the same path, {same_text} with the same fingerprint)."
    ),
    "spam_copy": _ORIGINAL + "the copy is spam.",
    "canonical": _ORIGINAL + "the copy names it as canonical on {pages:page}.",
    "cited": _ORIGINAL + "it is linked from {sites:site}, and the copy from {fewer}.",
    "credited": _ORIGINAL + "the copy links to {links} of its addresses.",
    "feed": _ORIGINAL + "the copy offers its feed.",
    "profile": _ORIGINAL + "the copy links to a profile in its name, {name}.",
    "backdated": _ORIGINAL + "{count:post} of the copy are dated before the year in their addresses.",
    "earlier": _ORIGINAL + "it published {count} of those posts earlier.",
    "gatherer": _ORIGINAL + "the copy holds posts of several blogs.",
    "continued": _ORIGINAL + "it went on with {count:newer post}.",
    "larger": _ORIGINAL + "it has {posts:post}, and the copy {fewer}.",
    "own_domain": _ORIGINAL + "it has a domain of its own, and the copy is on a shared host.",
    "shorter": _ORIGINAL + "nothing tells the two apart, and its address is the shorter or sorts first.",
    "disputed": "The evidence does not settle that, so the copy is only demoted.",
    "aggregator": (
        "It is an aggregator: {count} of its {posts:post} come from {blogs:other blog}. "
        "It is demoted, so that they come first."
    ),
    "onward": "That original is in turn a copy of {original}.",
}


class _English(Formatter):
    def format_field(self, value: int | str, noun: str) -> str:
        """`{posts:post}` gives "1 post" or "1,000 posts"."""
        if isinstance(value, str):
            return value
        return counted(value, noun) if noun else f"{value:,}"


def ground(kind: str, **values: int | str) -> Ground:
    return Ground(kind, values, _English().format(SENTENCES[kind], **values))
