"""What is learned from the posts: equivalents, related terms, compounds and the names of topics."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.index.bulk import doc_id, patch
from blogspider.text.analysis import post_terms, terms
from blogspider.text.loanwords import is_loan_of
from rank_jobs.topics import formulas
from rank_jobs.topics.aboutness import measure
from rank_jobs.topics.equivalents import equivalents
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.phrases import Phrase
from rank_jobs.topics.sources import BlogFacts, PostTerms
from rank_jobs.topics.statistics import Statistics
from search_ui.search import Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank

VERSE = ["Sonnets", "haiku", "rhyme", "free verse"]


def writing(name, title, count, language="en", **fields):
    posts = [post(title, f"{title}, {filler(f'{name}{n}')}", **fields) for n in range(count)]
    return blog(name, posts + others(name, 3), language)


@pytest.fixture(scope="module")
def searcher(make_store):
    store = make_store()
    load(
        store,
        [
            writing("both", "파이썬을", 6, "ko", tags=["python"]),
            writing("latin", "Python", 6),
            writing("hangul", "파이썬으로", 6, "ko"),
            writing("poet", "Poetry", 6, tags=VERSE),
            writing("bard", "On poetry", 6, tags=VERSE, categories=["Misc"]),
            writing("silent", "Untitled", 8, tags=VERSE, categories=["Misc"]),
            writing("baker", "Baking", 6, tags=["baking"], categories=["Misc"]),
            writing("hidden", "Casino poetry", 9, tags=["casino"]),
            *(writing(f"js{n}", "자바스크립트를", 3, "ko") for n in range(5)),
            writing("java", "자바를", 3, "ko"),
            *(writing(f"fan{n}", "프로야구, 야구를", 3, "ko") for n in range(5)),
            writing("league", "프로야구를", 3, "ko"),
        ],
    )
    store.write([patch("blogs", doc_id("hidden.example"), {"hidden": True})])
    rank(store)
    return Searcher(store)


def labels(topics):
    return [topic.label for topic in topics]


def test_a_loan_word_finds_its_original_and_back(searcher):
    korean, english = searcher.blogs(Search("파이썬")), searcher.blogs(Search("python"))
    assert set(names(korean)) == set(names(english)) == {"both", "latin", "hangul"}
    assert (korean.also, english.also) == (["python"], ["파이썬"])
    assert [hit.why.posts for hit in korean.blogs] == [6, 6, 6]
    assert searcher.posts(Search("파이썬")).total == 18


@pytest.mark.parametrize("search", [Search('"파이썬"'), Search("파이썬", "trank"), Search("파이썬", "bm25")])
def test_quotes_and_the_other_rankers_take_the_word_as_it_is(searcher, search):
    assert set(names(searcher.blogs(search))) == {"both", "hangul"}


def test_a_blog_that_never_names_its_topic_is_found_and_says_why(searcher):
    results = searcher.blogs(Search("poetry"))
    assert names(results) == ["poet", "bard", "silent"] or names(results) == ["bard", "poet", "silent"]
    silent = results.blogs[2]
    assert (silent.why.posts, len(silent.why.related)) == (8, 3)
    assert silent.fit != "mention"
    assert silent.why.text.startswith("8 of 11 posts, counting those on topics such as ")
    assert searcher.posts(Search("poetry"), blog=silent.key).total == 8
    assert silent.url in {each.blog_url for each in searcher.feed(Search("poetry", size=50, mentions=False))}
    assert {each.title for each in silent.posts} == {"Untitled"}


def test_words_that_every_blog_uses_list_none_of_them(store):
    topics = ["astronomy", "baking", "cycling", "gardening"]
    load(store, [writing(topic, f"{topic}, one day at a time", 6) for topic in topics])
    rank(store)
    assert names(Searcher(store).blogs(Search("astronomy"))) == ["astronomy"]


def test_use_decides_whether_a_compound_counts_for_its_part(searcher):
    assert names(searcher.blogs(Search("자바"))) == ["java"]
    assert searcher.posts(Search("자바")).total == 3
    league = next(hit for hit in searcher.blogs(Search("야구")).blogs if hit.key == "league.example")
    assert league.why.posts == 3


def test_topics_are_shown_as_people_write_them(searcher):
    assert labels(searcher.suggest("BAK")) == ["baking"]
    assert labels(searcher.suggest("파있")) == ["파이썬"]
    assert labels(searcher.suggest("free v")) == ["free verse"]
    assert labels(searcher.topics_of(["baker.example"])["baker.example"])[0] == "baking"
    assert set(VERSE) <= set(labels(searcher.related("poetry")))


def test_main_topics_leave_out_hidden_blogs_and_repeats(searcher):
    main = labels(searcher.main_topics())
    assert "casino" not in main
    assert len({"python", "파이썬"} & set(main)) == 1
    assert "baking" in labels(searcher.main_topics("en"))
    assert "baking" not in labels(searcher.main_topics("ko"))


def test_similar_blogs(searcher):
    assert {card.key for card in searcher.similar("poet.example")} == {"bard.example", "silent.example"}
    assert searcher.similar("unknown.example") == []


@pytest.mark.parametrize(
    ("korean", "english", "same"),
    [
        ("알고리즘", "algorithm", True),
        ("도커", "docker", True),
        ("트랜잭션", "transactions", True),
        ("자바", "javascript", False),
        ("컨테이너", "docker", False),
        ("경제", "econissue", False),
        ("머신러닝", "machinelearning", True),
        ("타입스크립트", "typescript", True),
        ("패키지", "package", True),
        ("각주", "hexo", False),  # The consonants alone agree.
        ("가설", "coursera", False),
        ("마케터", "market", False),
        ("서브클래스", "superclass", False),
        ("하드디스크", "disk", False),
    ],
)
def test_a_loan_word_spells_the_whole_of_its_original(korean, english, same):
    assert is_loan_of(korean, english) == same


@pytest.mark.parametrize(
    ("first", "second", "back", "same"),
    [
        ("veganism", "vegan", 0.5, True),
        ("fermentation", "ferment", 0.5, True),
        ("translation", "translate", 0.5, True),
        ("contraction", "contract", 0.05, False),
        ("designer", "design", 0.5, False),
        ("깃", "git", 0.1, True),
        ("목", "mock", None, False),
    ],
)
def test_equivalents_go_together_and_one_is_made_from_the_other(first, second, back, same):
    labels = {terms(word): word for word in (first, second)}
    a, b = labels
    overlaps = {a: {b: 0.5}, b: {a: back} if back else {}}
    assert equivalents(overlaps, overlaps.get, labels) == ({a: [b], b: [a]} if same else {})


def test_two_spellings_of_a_loan_word_are_equivalents():
    overlaps = {"블록체인": {"blockchain": 0.1}, "블럭체인": {"blockchain": 0.1}, "blockchain": {}}
    assert equivalents(overlaps, overlaps.get, {})["블럭체인"] == ["blockchain", "블록체인"]


def test_filler_and_adjectives_are_found_but_not_offered(store):
    tags = ["Blog", "one day", "일상", "맛있는", "김치", "kimchi", "time travel"]
    load(store, [writing(f"b{n}", " ".join(tags), 5, "ko", tags=tags) for n in range(2)])
    rank(store)
    searcher = Searcher(store)
    assert set(labels(searcher.topics_of(["b0.example"])["b0.example"])) == {
        "김치",
        "kimchi",
        "time travel",
        "travel",
    }
    assert labels(searcher.main_topics("ko")) == ["김치"]
    assert [searcher.blogs(Search(q)).total for q in ("day", "일상", "맛있게")] == [2, 2, 2]


def test_aboutness_worked_example():
    title_tag_category_body = np.array([[0, 0, 0, 1], [0, 0, 0, 2], [1, 0, 0, 2], [1, 1, 1, 2], [0, 0, 1, 0]])
    worth = formulas.label_worth(np.array([0, 0, 0, 2, 20]))
    assert formulas.aboutness(title_tag_category_body, np.full(5, 200), worth) == pytest.approx(
        [1 / 9, 1 / 4, 1 - 0.4 * 0.75, 1 - 0.4 * 0.25 * 0.75, 0.75 / 2]
    )


def test_share_worked_example():
    assert formulas.share(formulas.sustained(np.array([6.9]), np.array([1])), 20, 10) == pytest.approx([0.2])


def test_character_worked_example():
    sustained, aboutness, idf = np.array([[9, 1], [9, 4], [1, 2]])
    vector = formulas.character(sustained, aboutness, idf, posts=12, prior_posts=32)
    assert vector == pytest.approx([3 / 5 / 2, 2 / 5 / 2])


def test_one_word_worked_example():
    unspaced, spaced, first_half = np.array([[11, 10, 10, 1], [10, 20, 20, 20], [90, 20, 90, 20]])
    assert formulas.is_one_word(unspaced, spaced, first_half).tolist() == [True, True, False, False]


def test_tags_on_every_post_share_one_worth():
    assert formulas.habit_worth(
        np.array([20, 19, 5, 12]), np.array([0, 0, 0, 1]), np.array([20, 12])
    ).tolist() == [0.5, 0.5, 1, 1]


WORDS = st.lists(st.sampled_from(["tea", "cup", "green", "프로야구", "야구"]), max_size=8).map(" ".join)


POSTS = st.lists(st.builds(post, WORDS, WORDS, tags=st.lists(WORDS, max_size=2)), min_size=1, max_size=6)


def measured(*blogs):
    """The vocabulary of a partition of these blogs, and the totals of the last."""
    facts = [BlogFacts(key=str(n), url="", post_count=len(posts)) for n, posts in enumerate(blogs)]
    analysed = {
        str(n): [msgspec.convert(post_terms(each) | {"tags": each.tags}, PostTerms) for each in posts]
        for n, posts in enumerate(blogs)
    }
    statistics = Statistics(pivotal=["tea"], phrases=[Phrase("green", "tea", "greentea", is_tag=True)])
    vocabulary, _, totals, _ = measure(Partition.of(facts, analysed), statistics)
    return vocabulary, list(totals.by_blog(len(blogs)))[-1]


@given(POSTS, POSTS)
def test_a_blogs_totals_do_not_depend_on_its_partition(neighbour, posts):
    def by_term(vocabulary, totals):
        return {vocabulary.terms()[term]: row for term, _, *row in zip(*totals, strict=True)}

    assert by_term(*measured(neighbour, posts)) == by_term(*measured(posts))


@given(POSTS)
def test_a_blogs_totals_agree_with_counting_by_hand(posts):
    vocabulary, totals = measured(posts)
    assert (totals.sustained > 0).all() and (totals.aboutness <= totals.posts).all()
    for place, term in enumerate(vocabulary.terms()[number] for number in totals.term):
        if term == "greentea":
            continue
        named = [" ".join([each.title, *each.tags]).split().count(term) for each in posts]
        body = [each.text.split().count(term) for each in posts]
        scores = [1 + np.log(tf) for tf in np.add(named, body) if tf]
        assert totals.btopic[place] == sum(named) + sum(body) * (term == "tea")
        assert totals.mean_score[place] == pytest.approx(np.mean(scores or [0]))
