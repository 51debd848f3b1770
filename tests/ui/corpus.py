"""A small ranked collection. It is written straight to the index, past the crawler's own cleaning."""

import random
from datetime import UTC, datetime, timedelta

from blogspider.index import documents
from blogspider.index.bulk import doc_id, patch, put
from blogspider.model.clock import now_iso
from blogspider.model.records import Blog, Link, Post
from blogspider.model.urls import url_key
from rank_jobs.run import run_all

THIS_YEAR = datetime.now(UTC).year
HOSTILE = '<img src=x onerror="window.attacked=1"></script>]]>&amp;\''
CRUMB, FILMS, EVIL, COPY = (f"https://{name}.example/" for name in ("crumb", "films", "evil", "crumb-copy"))
LIBRARY = "https://library.example/"  # Linked to, but never crawled.
FARM = [f"farm{n}.example" for n in range(8)]
LARGE_FARM = [f"ring{n:02}.example" for n in range(60)]  # More than the graph draws.
SUBJECTS = [("gardening", "compost"), ("cycling", "touring"), ("astronomy", "telescope")]
VERDICTS = {"allowed": "allow", "blocked": "block", "removed": "remove", "unseen": "block"}
CIRCLE = 27  # Honest blogs that trust reaches: enough to tell a farm from a circle of friends.


def filler(seed):
    """Made-up words, so that no two posts look copied."""
    chance = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdgklmnprtvz" for vowel in "aiou"]
    return " ".join("".join(chance.choices(syllables, k=3)) for _ in range(chance.randint(60, 120))) + "."


def posts(home, subjects, count, year, language="en", first=0):
    lead = "{0} 이야기. 오늘은 {0}를 보고 {1}에 대해 적는다." if language == "ko" else "On {0}, with {1}."
    return [
        Post(
            url=f"{home}{subjects[0]}-{n}",
            title=f"{subjects[0]} {n}",
            text=f"{lead.format(*subjects)}\n{filler(f'{home}{n}')}",
            published=f"{year - n % 3}-01-{1 + n % 28:02}T09:00:00+09:00",
            language=language,
            tags=list(subjects),
            categories=[subjects[0]],
        )
        for n in range(first, first + count)
    ]


def blog(url, title, entries, links=(), language="en"):
    feed_url = f"{url}feed.xml"
    return Blog(
        url=url,
        title=title,
        language=language,
        generator="Hugo",
        feed_url=feed_url,
        posts=entries,
        links=list(links),
    )


def circle():
    for n in range(CIRCLE):
        home, subjects = f"https://friend{n}.example/", SUBJECTS[n % 3]
        links = [Link(url=f"https://friend{(n + step) % CIRCLE}.example/", blogroll=True) for step in (1, 5)]
        entries = posts(home, subjects, 4, 2015)
        if n < 12:
            entries += posts(home, ("sourdough", "starter"), 2, 2015, first=4)
        if n == 0:
            links.append(Link(url=f"{CRUMB}sourdough-1", anchors=["her rye method"], posts=[entries[0].url]))
            links.append(Link(url=CRUMB, anchors=["Crumb"], blogroll=True))
        if n == 1:
            links.append(Link(url=CRUMB, anchors=["left in a comment"], followed=False))
            links.append(Link(url=f"{CRUMB}travel/hiking-0", anchors=["a walk"]))
        if n == 2:
            links.append(Link(url="https://old-crumb.example/sourdough-2", anchors=["before the move"]))
        yield blog(home, f"Friend {n}", entries, links)


def farm():
    for host in FARM:
        links = [Link(url=f"https://{other}/", pages=50) for other in FARM if other != host]
        links.append(Link(url=CRUMB, anchors=["cheap watches"]))
        yield blog(
            f"https://{host}/", host, posts(f"https://{host}/", ("watches", "bargain"), 3, 2020), links
        )


def hostile():
    entries = posts(EVIL, ("kimchi", "cabbage"), 4, 2020)
    for post in entries:
        post.title = f"kimchi {HOSTILE}\x01"
        post.text = f"🥬🥬 kimchi {HOSTILE} {post.text}"
        post.tags = ["kimchi", HOSTILE]
        post.author = HOSTILE
    entries[0].url = "javascript://evil.example/%0Awindow.attacked=1"
    entries[1].published = None
    evil = blog(EVIL, HOSTILE, entries, [Link(url=FILMS, anchors=[HOSTILE])])
    evil.description, evil.feed_url = HOSTILE, "javascript:window.attacked=1"
    return evil


def knitters():
    """Two that posted this week, one of them far more, and one that only mentions knitting."""
    for name, count, lately in (("purl", 12, 9), ("skein", 8, 1), ("diary", 1, 1)):
        home = f"https://{name}.example/"
        entries = posts(home, ("knitting", "wool"), count, THIS_YEAR - 1)
        for n, post in enumerate(entries[:lately]):
            post.published = (datetime.now(UTC) - timedelta(hours=n + (name != "purl") * 48)).isoformat()
        if name == "diary":
            entries[0].title, entries[0].tags, entries[0].categories = "A rainy day", [], []
            entries += posts(home, ("weather", "rain"), 40, 2019, first=1)
        if name == "skein":
            entries[1].published = "2019-02-01T01:00:00+09:00"  # Still January in UTC.
            entries[2].published = "2019-01-01T01:00:00+09:00"
            entries[3].published = None
            entries[4].language = "ko"
        knitter = blog(home, name.title(), entries)
        knitter.feed_url = None if name == "diary" else knitter.feed_url
        yield knitter


def ruled_and_troubled():
    for name in ("allowed", "blocked", "gone"):
        home = f"https://{name}.example/"
        yield blog(home, name.title(), posts(home, ("pottery", "glaze"), 6, 2016), [Link(url=LIBRARY)])


def blogs():
    bread = posts(CRUMB, ("sourdough", "starter"), 15, THIS_YEAR) + posts(
        CRUMB, SUBJECTS[0], 5, 2020, first=15
    )
    copied = [
        Post(
            url=post.url.replace(CRUMB, COPY),
            title=post.title,
            text=post.text,
            published=post.published,
            canonical=post.url,
        )
        for post in bread
    ]
    yield blog(CRUMB, "Crumb and Crust", bread)
    yield blog(COPY, "Crumb and Crust", copied)
    yield blog(f"{CRUMB}travel/", "Crumb Walks", posts(f"{CRUMB}travel/", ("hiking", "boots"), 3, 2020))
    yield blog(FILMS, "밤의 극장", posts(FILMS, ("영화", "감독"), 8, 2022, "ko"), language="ko")
    yield blog(
        "https://reel.example/",
        "필름 일기",
        posts("https://reel.example/", ("영화", "배우"), 5, 2022, "ko"),
        language="ko",
    )
    yield hostile()
    yield from circle()
    yield from farm()
    yield from knitters()
    yield from ruled_and_troubled()


def actions(each):
    key = url_key(each.url)
    for post in each.posts:
        yield put("posts", doc_id(key, post.url), documents.post_document(each, post))
    for link in each.links:
        yield put("links", doc_id(key, link.url), documents.link_document(each, link))
    crawl = {"state": "done", "revision": "1", "page_count": len(each.posts), "checked_at": "2024-01-01"}
    yield put("blogs", doc_id(key), documents.blog_document(each) | crawl)


def without_posts(host, **fields):
    return put("blogs", doc_id(host), {"key": host, "site": host, "url": f"https://{host}/", **fields})


def verdict(key, ruling):
    fields = {"key": key, "url": f"https://{key}/", "verdict": ruling, "decided_at": now_iso()}
    return put("verdicts", doc_id(key), fields)


def write(store, some):
    store.write(action for each in some for action in actions(each))
    store.refresh("blogs", "posts", "links")


def large_farm(store):
    """Written as the trust job writes a farm. It would take a far larger collection to have one found."""
    model = store.get("hosts", doc_id(FARM[0])) | dict.fromkeys(["blog", "url", "title"])
    for n, host in enumerate(LARGE_FARM):
        links = {"links_to": [LARGE_FARM[n - 1]], "link_counts": [50], "in_collection": False}
        yield put("hosts", doc_id(host), model | links | {"host": host, "farm": LARGE_FARM[0]})


def build(store, config):
    store.write(
        [
            without_posts("down.example", state="failing", problem="It answers 500.", failures=3),
            without_posts("old-crumb.example", state="moved", moved_to=CRUMB, post_count=0),
            without_posts("closed.example", state="closed", problem="It bars robots.", problem_kind="robots"),
            without_posts("removed.example", state="removed", post_count=0),
            *(verdict(f"{name}.example", ruling) for name, ruling in VERDICTS.items()),
        ]
    )
    write(store, blogs())
    gone = {"state": "failing", "problem": "Its home page was not found.", "problem_kind": "not_found"}
    store.write([patch("blogs", doc_id("gone.example"), gone | {"failures": 4, "partly_read": True})])
    store.refresh("blogs", "verdicts")
    (config.home / "whitelist.txt").write_text("friend0.example\nfriend9.example\nfriend18.example\n")
    run_all(store, config)
    store.write(large_farm(store))
    store.refresh("hosts")
