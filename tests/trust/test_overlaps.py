from hypothesis import given
from hypothesis import strategies as st

from blogspider.text.fingerprints import sketch, unpack
from rank_jobs.facts import PostFacts
from rank_jobs.mirrors.fingerprints import fingerprints_of
from rank_jobs.mirrors.overlaps import compare, find_overlaps, propose
from rank_jobs.mirrors.parameters import PAIRING
from tests.trust.made import prose


def content(texts, paths=None):
    posts = zip(texts, paths or texts, strict=True)
    facts = [PostFacts(f"b/{p}", f"/{p}", "", 0, "", [], *unpack(sketch(prose(t)))) for t, p in posts]
    return fingerprints_of(facts)[0]


def test_paths_common_to_many_blogs_propose_nothing():
    blogs = [content([(blog, n) for n in range(10)], range(10)) for blog in range(30)]
    assert propose(blogs) == []
    assert propose(blogs[:2]) == [(1, 0)]
    assert list(find_overlaps(blogs[:2])) == []


def test_pairs_grow_no_faster_than_copies():
    assert len(propose([content(range(5))] * 500)) <= PAIRING.partners * 500


@given(st.sets(st.integers(0, 20), min_size=1), st.sets(st.integers(0, 20), min_size=1))
def test_exactly_the_shared_posts_are_matched(ours, theirs):
    overlap = compare(0, 1, [content(sorted(ours)), content(sorted(theirs), range(100, 100 + len(theirs)))])
    if ours & theirs:
        assert overlap.small.matched.tolist() == [n in theirs for n in sorted(ours)]
        assert overlap.large.matched.tolist() == [n in ours for n in sorted(theirs)]
    else:
        assert overlap is None
