"""Makes the directory: it searches for each name that bloggers share, and sorts what fits."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.model.vectors import Vector, cosine
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.directory import sorting
from search_ui.directory.edits import FILE, Addition, Edits
from search_ui.directory.listing import LISTABLE, keys_of
from search_ui.directory.names import Name, read_names
from search_ui.directory.records import LEADING_BLOGS, Directory, Group, Placement, Topic, slug
from search_ui.directory.sorting import Candidate, Interest
from search_ui.search import Search, Searcher
from search_ui.search.blogs import Judged
from search_ui.search.parameters import PARAMETERS, Level

MOST_CANDIDATES = 950  # Each costs a search.
SEARCHES_AT_ONCE = 25
TELLING_TAG_RATE = 0.04  # From this on, a tag says what a blog writes about with no more proof.
# A search shows its reasons and a directory does not, so a blog needs more here than it does to fit.
STRONG: Level = (0.22, 0.53)
BY_MEANING = 0.75  # The worth of a score whose blog seldom has the words.
BLOGS_FOR_MEANING = 3  # With fewer that fit by the words, the meaning is that of their whole field.
PLAIN_TAG_RATE = 0.08  # Below this a word has other uses too, as "spring" has, and proves less.
ENOUGH_POSTS = 10  # Fewer cannot show that an interest recurs, so only a strong one counts.


def build(store: Store, searcher: Searcher, edits: Edits) -> Directory:
    """An added topic may be empty. `Directory.keeping`, which every reader calls, drops it."""
    added = [_added(searcher, addition) for addition in edits.add]  # First, since a query may be faulty.
    least_blogs = min(3, int(math.log10(max(10, store.count("topics", LISTABLE)))))
    names = read_names(store, keys_of(store, {"bool": {"must_not": LISTABLE}}), least_blogs)
    candidates = sorting.distinct(_subjects(searcher, names, least_blogs))
    replaced = {slug(name) for name in (*edits.hide, *(addition.name for addition in edits.add))}
    wanted = [candidate for candidate in candidates if slug(candidate.name.text) not in replaced]
    found = _grouped(sorting.placed(wanted, min(2, least_blogs)), edits)
    groups = [replace(g, given_name=edits.new_name(g.name) or "") for g in found if not edits.hides(g.name)]

    known = {slug(name) for name in (*(c.name.text for c in candidates), *(group.name for group in found))}
    unmatched = [name for name in (*edits.hide, *edits.rename) if slug(name) not in known]
    senses = {candidate.name.text: candidate.sense for candidate in candidates}
    for addition, topic in zip(edits.add, added, strict=True):
        if addition.group:
            group = next((group for group in groups if slug(group.name) == slug(addition.group)), None)
        else:
            group = _nearest(groups, searcher.query_vector(Search(topic.query)), senses)
        if not group:
            groups.append(group := Group([], addition.group or ""))
        group.members.append(topic)
    unmatched += [topic.name for topic in added if not topic.blogs]

    subjects = {candidate.name for candidate in candidates}
    telling = (name for name in names if name.tag_rate >= TELLING_TAG_RATE or name in subjects)
    words = {n.term: edits.new_name(n.text) or n.text for n in telling if not edits.hides(n.text)}
    return Directory(_in_order(groups), words, unmatched)


def _subjects(searcher: Searcher, names: Sequence[Name], least_blogs: int) -> list[Candidate]:
    likely = [name for name in names if name.tag_rate >= sorting.LEAST_RATE_TIMES_LIKENESS][:MOST_CANDIDATES]
    found = [each for each in _searched(searcher, likely) if len(each.interests) >= min(2, least_blogs)]
    leading = {interest.key for each in found for interest in each.interests[:LEADING_BLOGS]}
    vectors = searcher.blog_vectors(sorted(leading))
    return [candidate for candidate in found if sorting.is_a_subject(candidate, vectors)]


def _searched(searcher: Searcher, names: Sequence[Name]) -> Iterator[Candidate]:
    for start in range(0, len(names), SEARCHES_AT_ONCE):
        some = names[start : start + SEARCHES_AT_ONCE]
        for name, judged in zip(some, searcher.judge([name.text for name in some]), strict=True):
            sense = judged.meaning.sense
            yield Candidate(name, sense.vector if sense else [], list(_interests(name, judged)))


def _interests(name: Name, judged: Judged) -> Iterator[Interest]:
    (words, nearness), sense = STRONG, judged.meaning.sense
    strong = (words + (sense.score(nearness) if sense else 0)) / min(
        1, name.tag_rate / PLAIN_TAG_RATE
    ) ** 0.25
    by_words = [each for each in judged.fits if not each.by_meaning]
    for hit, fit, by_meaning in judged.fits if len(by_words) >= BLOGS_FOR_MEANING else by_words:
        strength = hit.score / strong * (BY_MEANING if by_meaning else 1)
        is_only_called_so = hit.score >= PARAMETERS.name_score * LEAST_FIT_WEIGHT
        if not is_only_called_so and (strength >= 1 or hit.found.card.post_count >= ENOUGH_POSTS):
            yield Interest(hit.key, fit, strength)


def _grouped(placed: Sequence[tuple[Candidate, list[Placement]]], edits: Edits) -> list[Group]:
    topics = [
        Topic(edits.new_name(name.text) or name.text, name.text, blogs, list(also))
        for (name, _, _, also), blogs in placed
    ]
    groups = sorting.grouped([candidate for candidate, _ in placed])
    return [Group([topics[place] for place in places]) for places in groups]


def _added(searcher: Searcher, addition: Addition) -> Topic:
    query = addition.query.strip() or addition.name
    try:
        return Topic(addition.name, query, [Placement(b.key, b.fit) for b in searcher.fitting([query])])
    except BadInput as error:
        raise BadInput(f"{FILE}, topic {addition.name}: {error}") from None


def _nearest(groups: Sequence[Group], sense: Vector, senses: Mapping[str, Vector]) -> Group | None:
    near = [(cosine(senses.get(t.query, []), sense), g) for g in groups for t in g.members if sense]
    return max(near, key=lambda each: each[0])[1] if near else None


def _in_order(groups: Sequence[Group]) -> list[Group]:
    """The largest first, and each topic with an address of its own."""
    used: Counter[str] = Counter()

    def addressed(topic: Topic) -> Topic:
        used.update([own := slug(topic.name) or "topic"])
        return replace(topic, slug=own if used[own] == 1 else f"{own}_{used[own]}")

    by_size = sorted(groups, key=lambda group: (-sum(len(t.blogs) for t in group.members), group.name))
    return [replace(group, members=list(map(addressed, group.members))) for group in by_size]
