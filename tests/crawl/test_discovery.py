"""New blogs, budgets, and several workers on one cluster."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from blogspider.crawl.limits import Share
from tests.crawl.sites import Site, crawl, exported


def blog_hosts(cli):
    return [blog["url"].split("/")[2].removesuffix(".example") for blog in exported(cli, "blogs")]


def linking(*names):
    return {f"http://{name}.example/": f"the {name} blog" for name in names}


def test_discovery_goes_one_hop_by_default(cli, web):
    Site(web, "http://far.example/")
    Site(web, "http://near.example/", links=linking("far"))
    Site(web, "http://paid.example/")
    seed = Site(web, "http://seed.example/", links=linking("near", "dead", "paid"))
    first = seed.url(seed.entries[0])
    web.pages[first] = web.pages[first].replace('href="http://paid', 'rel="nofollow" href="http://paid')
    done = cli("run", seed.home, "--delay", 0, check=True)
    assert blog_hosts(cli) == ["near", "seed"]
    assert "Discovered 1 new blog among 2 linked sites." in done.stderr
    assert not [url for url in web.requested() if "paid" in url or "far" in url]
    assert "Crawled blogs link to it" in cli("status", "far.example").stderr


def test_discovery_leads_on_through_known_blogs_and_into_paths(cli, web):
    far = Site(web, "http://far.example/journal/")  # The host's root answers 404.
    Site(web, "http://near.example/", links={far.urls[0]: "this post"})
    seed = Site(web, "http://seed.example/", links=linking("near"))
    crawl(cli, seed.home, depth=1)
    web.log.clear()
    crawl(cli, seed.home, depth=2)
    assert blog_hosts(cli) == ["far", "near", "seed"]
    assert not [url for url in web.requested() if "near" in url]


def test_the_most_linked_get_the_budget_and_other_sites_do_not_use_it_up(cli, web):
    for name in ("liked", "loved", "lonely"):
        Site(web, f"http://{name}.example/")
    web.pages["http://firm.example/*"] = lambda request: (
        f"<html><title>Firm</title><a href='{request.url}a/'>A</a><a href='{request.url}b/'>B</a></html>"
    )
    cited = [("firm", "loved", "liked", "lonely"), ("firm", "loved", "liked"), ("firm", "loved"), ("firm",)]
    seeds = [Site(web, f"http://s{n}.example/", links=linking(*names)).home for n, names in enumerate(cited)]
    done = crawl(cli, *seeds, depth=1, options=["--max-new-blogs", 2])
    assert blog_hosts(cli) == ["liked", "loved", "s0", "s1", "s2", "s3"]
    assert "The budget of 2 new blogs a run left 1 linked site untried" in done.stderr
    assert sum("firm" in url for url in web.requested()) < 80


def test_two_workers_share_the_hosts_and_give_a_single_workers_exports(
    cli, web, run_cli, make_env, make_store
):
    found = [f"found{number}" for number in range(8)]
    for name in found:
        Site(web, f"http://{name}.example/")
    seeds = [Site(web, f"http://s{n}.example/", links=linking(*found[n:])).home for n in range(4)]
    assert {Share(1, 2).owner_of(url) for url in linking(*found)} == {1, 2}
    crawl(cli, *seeds, depth=1)

    web.log.clear()
    shared, patience = make_store(), {"BLOGSPIDER_CRAWL_WORKER_WAIT": "15"}
    workers = [partial(run_cli, make_env(shared) | web.env | patience) for _ in range(2)]

    def work(number):
        crawl(workers[number - 1], *seeds, depth=1, options=["--worker", f"{number}/2"])

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, [1, 2]))
    assert max(Counter(web.requested()).values()) == 1
    assert len(blog_hosts(cli)) == 12
    assert exported(workers[0]) == exported(cli)
    assert exported(workers[1], "blogs") == exported(cli, "blogs")

    refused = workers[0]("reindex")
    assert refused.returncode == 1
    assert "would lose" in refused.stderr
    assert exported(workers[0]) == exported(cli)
    others = workers[1]("status").stdout.split("Repository: ")[1].splitlines()[0]
    workers[0]("reindex", others, check=True)
    assert exported(workers[0]) == exported(cli)


def test_an_absent_workers_share_waits_for_it(cli, env, web):
    env["BLOGSPIDER_CRAWL_WORKER_WAIT"] = "0"
    seeds = [Site(web, f"http://s{number}.example/").home for number in range(6)]
    theirs = [url for url in seeds if Share(2, 2).owns(url)]
    assert 0 < len(theirs) < len(seeds)
    done = crawl(cli, *seeds, options=["--worker", "1/2"])
    assert f"Left for the other workers: {len(theirs)} site" in done.stderr
    assert not set(theirs) & set(web.requested())
    web.log.clear()
    crawl(cli, *seeds, options=["--worker", "2/2"])
    assert set(seeds) & set(web.requested()) == set(theirs)
    assert len(blog_hosts(cli)) == 6


def test_a_site_found_for_an_absent_worker_waits_in_the_queue(cli, env, web, store):
    env["BLOGSPIDER_CRAWL_WORKER_WAIT"] = "0"
    found = [f"found{number}" for number in range(8)]
    for name in found:
        Site(web, f"http://{name}.example/")
    seed = Site(web, "http://seed.example/", links=linking(*found)).home
    first = Share(1, 2).owner_of(seed)
    for number in (first, 3 - first):
        crawl(cli, seed, depth=1, options=["--max-new-blogs", 4, "--worker", f"{number}/2"])
    owners = Counter(Share(1, 2).owner_of(f"http://{name}.example/") for name in blog_hosts(cli)[:-1])
    assert owners == {1: 2, 2: 2}
    store.refresh("tasks")
    assert store.count("tasks") == 0
