"""The rank job: reruns, kills and rivals."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from blogspider.index.bulk import doc_id, patch
from blogspider.index.lease import lease
from rank_jobs.topics import rerank
from search_ui.search import Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank

# Runs the real command with one document a request, and stops itself after some of them.
FREEZING_RANK = """
import os, signal, sys
from blogspider.cli.main import main
from blogspider.index import bulk
from blogspider.index import store

bulk.BATCH_BYTES = 1
send, left = store.Store._send, int(sys.argv[2])

def send_then_freeze(self, batch, rejections):
    global left
    left -= batch[0].target == sys.argv[1]
    send(self, batch, rejections)
    if not left:
        print(flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)

store.Store._send = send_then_freeze
main(["rank", "--full"])
"""


def tea_blog(number, tea_posts):
    posts = [post(f"Tea {n}", f"tea 프로야구 {filler(1000 * number + n)}") for n in range(tea_posts)]
    return blog(f"b{number}", posts + others(number, 10))


BLOGS = [tea_blog(number, number) for number in range(1, 7)]
ORDER = ["b6", "b5", "b4", "b3", "b2", "b1"]


def found(store, q="tea"):
    return names(Searcher(store).blogs(Search(q)))


def scores(store):
    searches = [Search(q, ranker) for q in ("tea", "야구") for ranker in ("interest", "trank")]
    return [[(card.key, card.score) for card in Searcher(store).cards(search)] for search in searches]


def test_a_rerun_scores_only_what_changed(store):
    load(store, BLOGS)
    assert rank(store, small_collection=0).scored == 6
    assert rank(store, small_collection=0).scored == 0
    load(store, [tea_blog(1, 8)])
    assert rank(store, small_collection=0).scored == 1
    assert found(store) == ["b1", *ORDER[:-1]]


def test_one_blog_scored_alone_gets_the_scores_of_a_full_run(store):
    load(store, BLOGS)
    rank(store)
    before = scores(store)
    rerank(store, ["b3.example"])
    assert scores(store) == before


@pytest.mark.parametrize(("small_collection", "new_posts"), [(0, 20), (1000, 3)])
def test_much_growth_or_any_in_a_small_collection_is_learned(store, small_collection, new_posts):
    load(store, BLOGS)
    rank(store, small_collection=small_collection)
    assert rank(store, small_collection=small_collection).scored == 0
    load(
        store,
        [blog("pots", [post("Pottery", f"pottery {filler(n)}", tags=["Pottery"]) for n in range(new_posts)])],
    )
    assert rank(store, small_collection=small_collection).scored == 7
    assert [topic.label for topic in Searcher(store).suggest("pott")] == ["Pottery"]


def test_blogs_that_left_are_dropped_with_their_topics(store):
    load(store, BLOGS)
    rank(store)
    assert Searcher(store).suggest("tea")
    store.write(patch("blogs", doc_id(f"b{n}.example"), {"post_count": 0}) for n in range(1, 7))
    assert rank(store).blogs == 0
    assert (store.count("topics"), Searcher(store).suggest("tea")) == (0, [])


def test_verdicts_take_effect_at_once(store):
    load(store, BLOGS)
    rank(store)
    changes = {"b6": {"hidden": True}, "b5": {"weight": 0.01}, "b4": {"post_count": 0}}
    store.write(patch("blogs", doc_id(f"{name}.example"), fields) for name, fields in changes.items())
    rerank(store, [f"{name}.example" for name in changes])
    assert found(store)[:2] == ["b3", "b2"]
    assert set(found(store)[2:]) == {"b1", "b5"}


@pytest.mark.parametrize(("index", "documents"), [("topics", 3), ("terms", 1)])
def test_searches_stay_whole_during_a_job_and_after_it_is_killed(store, env, cli, index, documents):
    load(store, BLOGS)
    rank(store)
    load(store, [tea_blog(1, 12)])
    command = [sys.executable, "-c", FREEZING_RANK, index, str(documents)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as job:
        try:
            assert job.stdout.readline() == b"\n"
            assert sorted(found(store)) == sorted(ORDER)
        finally:
            job.send_signal(signal.SIGKILL)
    assert sorted(found(store)) == sorted(ORDER)
    cli("rank", check=True)
    assert found(store) == ["b1", *ORDER[:-1]]


def test_two_jobs_take_turns(store, cli):
    load(store, BLOGS)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: cli("rank", "--full", check=True), range(2)))
    together = scores(store)
    cli("rank", "--full", check=True)
    assert scores(store) == together
    assert found(store) == ORDER


def test_a_job_waits_for_the_lease(store, env):
    load(store, BLOGS)
    with lease(store, "rank"):
        job = subprocess.Popen([sys.executable, "-m", "blogspider", "rank"], env=env, stderr=subprocess.PIPE)
        assert job.stderr.readline().startswith(b"Waiting for another rank job")
        assert store.count("topics") == 0
    job.communicate()
    assert (job.returncode, found(store)) == (0, ORDER)


def test_ranking_nothing_is_an_error(store, cli):
    done = cli("rank")
    assert done.returncode == 1
    assert "Nothing is indexed yet" in done.stderr


def test_a_topics_count_follows_a_verdict_at_once(store):
    load(store, BLOGS)
    rank(store)
    before = Searcher(store).suggest("tea")[0].blogs
    store.write([patch("blogs", doc_id("b6.example"), {"hidden": True})])
    rerank(store, ["b6.example"])
    assert Searcher(store).suggest("tea")[0].blogs == Searcher(store).blogs(Search("tea")).fits < before
