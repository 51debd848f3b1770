"""Every weight and threshold of the spam signals. A share is of the blog's posts, unless it says otherwise.

A signal's `strength` is the spam score that it gives in full. From 0.3 a blog is demoted, above 0.5 it is no
fit for any topic, and from 0.8 it is hidden.
"""

from typing import NamedTuple

from blogspider.text.spam_phrases import FEWEST_PHRASES
from rank_jobs.signals import Ramp


class Evidence(NamedTuple):
    fewest_posts: int = 5  # A share of fewer says nothing.
    fewest_posts_of_part: int = 50  # More than a feed holds, so that one series of posts is not the sample.
    fewest_newest: int = 8  # Of a partly read blog: about what a short feed holds.
    provisional: float = 0.37  # For each of two signs in those. Together 0.6: no fit, until the rest is read.
    kept_up_months: int = 6  # Quiet months that show a person.
    mild: float = 0.3  # For what many honest blogs do. A habit is marked above this.
    unproven: float = 0.75  # The most for what an honest blog could do too: short of hiding it.
    source_posts: int = 2  # A link in more posts than this is furniture, and names no post's source.
    citing: float = 0.5  # With a source in this share, the blog is a writer's, or a newsroom's.
    routine_months: Ramp = Ramp(6, 24)  # Quiet months. Years of a habit are a writer's routine,
    routine_relief: float = 0.5  # which takes this much off it.


class Stamped(NamedTuple):
    """Posts that are mostly wording which the blog's other posts repeat."""

    boilerplate: float = 0.5  # Of a post's text. Long footers and show notes stay below it.
    worth_reading: float = 0.15  # Of the blog's text. Below it too few posts can be stamped to matter.
    caption: int = 200  # Bytes. The newest posts may be a batch of pictures with one byline.
    share: Ramp = Ramp(0.3, 0.85)
    own_words: Ramp = Ramp(9, 20)  # A sentence of one's own in each post is writing.
    bulk_share: Ramp = Ramp(0.2, 0.5)  # A person fills in a form every day for years, but not in bulk.
    unwritten: float = 0.4  # Added to `mild` for bulk, or for no words of its own.
    bulk_posts: Ramp = Ramp(20, 100)
    at_scale: float = 0.15  # Added for that many. It is what hides a generated site that has no dates.


class FilledIn(NamedTuple):
    """One text, with words of each title put in."""

    strength: float = 0.7
    share: Ramp = Ramp(0.5, 0.8)
    sampled_posts: int = 30  # Texts are costly to read, and a template shows in any sample.
    template_share: float = 0.8  # Words in this share are the template.
    shortest_template: int = 20  # Fewer words are a caption.
    own_words: int = 3  # A price, a number and a date.


class Excerpts(NamedTuple):
    """Snippets from feeds or search results, each with a link to where it was taken from."""

    strength: float = 0.65  # Link blogs and planets look the same, so this alone hides nothing.
    share: Ramp = Ramp(0.35, 0.6)  # Only the longer snippets are cut off.
    longest: int = 2000  # Bytes: about 400 English words, or 650 Korean syllables.


class MachineTags(NamedTuple):
    """A person tags with a word or two of the title. A program takes most of them, one by one."""

    strength: float = 0.7
    share: Ramp = Ramp(0.3, 0.6)
    fewest_tags: int = 3
    title_share: float = 2 / 3  # Of the title's letters.


class Thin(NamedTuple):
    """Pages with no date and a few lines of text: a catalogue, in which no lasting interest shows."""

    strength: float = 0.6
    share: Ramp = Ramp(0.4, 0.7)
    posts: Ramp = Ramp(10, 50)  # Any small site has a few such pages.
    longest: int = 1000  # Bytes.


class Selling(NamedTuple):
    """Many writers have something to sell. These count above `mild` only beside mass production."""

    affiliate: float = 0.65
    single_target: float = 0.5  # Less, since a company's own blog links to the company.
    share: Ramp = Ramp(0.5, 0.9)
    link_share: Ramp = Ramp(0.3, 0.7)  # The target's, of all links in posts. A writer links elsewhere too.


class Flood(NamedTuple):
    """Most posts came out on busy days."""

    strength: float = 0.5  # Beside a marked habit. Alone it is `mild`.
    share: Ramp = Ramp(0.4, 0.7)
    share_alone: Ramp = Ramp(0.8, 0.95)  # Students post their notes in batches.
    busy_day: int = 5  # Posts. One person seldom finishes so many.
    import_days: int = 2  # So few busy days are an import, or a theme that prints the date of the build.
    quiet_months: Ramp = Ramp(2, 6)  # So are more, in a blog that somebody keeps up in other months.
    machine_pace: int = 40  # Posts on a busy day. Nobody fills in a form that often, day after day.


class Dump(NamedTuple):
    """A hundred posts within weeks, then nothing."""

    strength: float = 0.6  # No fit for any topic, yet not hidden: it may be an archive that was put up once.
    days: int = 56
    posts: Ramp = Ramp(75, 95)  # Within those days. A daily diary has 56, and an eager student about 80.
    share: Ramp = Ramp(0.7, 0.85)  # A test post before and a straggler after change nothing.
    other_months: Ramp = Ramp(1, 4)  # Months with posts outside those days: somebody keeps it up.
    silent_days: int = 45  # Until then it may be a new blog that has just brought its archive along.


class Doorway(NamedTuple):
    """Parked domains, and sales talk for gambling, pornography or piracy."""

    strength: float = 0.9  # For a for-sale notice, or for sales talk that is piled up.
    home_named: float = 0.25  # The welcome page of a blog on addiction or copyright names these things.
    titles_named: float = 0.6  # A writer on these subjects uses such a phrase in some titles.
    fewest_phrases: int = FEWEST_PHRASES
    fewest_piled_phrases: int = 2  # These will do if nearly every title piles them up.
    fewest_titles: int = 3
    title_share: Ramp = Ramp(0.2, 0.7)
    phrases_a_title: Ramp = Ramp(1, 1.5)
    home_phrases: Ramp = Ramp(5, 10)  # A doorway says little else, and urges its reader on.
    home_share: Ramp = Ramp(0.15, 0.3)  # Of the home page's text.
    shortest_title: int = 10  # Bytes. A shorter one may stand on the home page by chance.


class Injected(NamedTuple):
    """Sales posts in a blog that is about something else."""

    fewest_posts: int = 3  # One or two may be a writer's report, or a joke.
    fewest_linking: int = 5  # Where only their links tell. A writer's few posts on a trade link to it too.
    own_share: float = 0.3  # With less of its own, the blog is judged as a whole.
    phrases: int = 3  # Different ones, piled up
    text_share: float = 0.05  # in this much of a post's text.
    anchor_words: int = 4  # A longer anchor text is the title of a source.


class Families(NamedTuple):
    """Sites with one trait: their operator's domain, a link on most pages, or the wording of their posts."""

    strength: float = 0.6  # It hides a suspect. A site with no signs of its own is only no fit.
    pair: float = 0.3  # For a single sibling, which hides nothing: a person may well have two odd sites.
    fewest_siblings: int = 2
    suspect: float = 0.5  # A score above this is more than any one habit of an honest blog gives.
    suspect_share: float = 2 / 3  # Of the sites with the trait.
    page_share: float = 0.5
    template: float = 0.3  # Of a blog's text. Less is a footer, or a disclosure that the law asks for.
    most_traits: int = 16  # Of each kind, to keep the stored evidence small.
    copied: float = 0.5  # A site with this share of another's posts is its copy, not its sibling.


EVIDENCE = Evidence()
STAMPED = Stamped()
FILLED_IN = FilledIn()
EXCERPTS = Excerpts()
MACHINE_TAGS = MachineTags()
THIN = Thin()
SELLING = Selling()
FLOOD = Flood()
DUMP = Dump()
DOORWAY = Doorway()
INJECTED = Injected()
FAMILIES = Families()
