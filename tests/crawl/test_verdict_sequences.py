"""Random verdicts, ranks, rebuilds and kills, against a model of what may be seen and what must be kept."""

import asyncio
import os
import random
import threading
from contextlib import contextmanager, suppress
from unittest import mock

import pytest

from blogspider.index import schema
from blogspider.index.store import Store
from blogspider.index.verdicts import all_verdicts
from search_ui.search import Search, Searcher
from tests.crawl.in_memory import Killed
from tests.crawl.sites import Site, archived_bytes, crawl, post_urls

SEEDS = os.environ.get("BLOGSPIDER_TEST_SEEDS", "3").split()
STEPS = 24


class Model:
    def __init__(self, sites, original, mirror):
        self.sites, self.original, self.mirror = sites, original, mirror
        self.rulings, self.taken_down = {}, set()
        self.kept = {url for site in sites for url in site.urls}

    def visible(self):
        hidden = {home for home, ruling in self.rulings.items() if ruling != "allow"}
        hidden |= {self.mirror.home} - self.rulings.keys()
        return {url for url in self.kept if not url.startswith(tuple(hidden))}

    def commands(self):
        """By kind, each that is possible now."""
        homes = [site.home for site in self.sites]
        return {
            **{name: [(name, home) for home in homes] for name in ("allow", "block", "remove")},
            "take down": [("remove", "--post", url) for url in sorted(self.kept)],
            "undo": [(ruling, "--undo", home) for home, ruling in self.rulings.items()],
            "put back": [("remove", "--post", "--undo", url) for url in sorted(self.taken_down)],
            "rank": [("rank",)],
            "reindex": [("reindex",)],
            "restore": [("reindex",)],
        }

    def apply(self, command):
        match command:
            case ("remove", "--post", "--undo", url):
                self.taken_down.remove(url)
            case ("remove", "--post", url):
                self.taken_down.add(url)
                self.kept -= {url, url.replace(self.original.home, self.mirror.home)}
            case (_, "--undo", home):
                del self.rulings[home]
            case ("remove", home):
                self.rulings[home] = "remove"
                self.kept = {url for url in self.kept if not url.startswith(home)}
            case (ruling, home) if (ruling, self.rulings.get(home)) != ("block", "remove"):
                self.rulings[home] = ruling

    def copy(self):
        other = Model(self.sites, self.original, self.mirror)
        other.rulings, other.taken_down, other.kept = dict(self.rulings), set(self.taken_down), set(self.kept)
        return other

    def has_the_verdicts_of(self, store):
        store.refresh("verdicts")
        given = all_verdicts(store)
        rulings = {each.url: each.verdict for each in given if not each.is_on_post}
        return (rulings, {each.url for each in given if each.is_on_post}) == (self.rulings, self.taken_down)


@contextmanager
def killed_at(writes):
    """No later write gets through, as clean-up would have it. Leases are freed, as a dead process's are."""

    def mortal(function):
        def call(*arguments, **options):
            nonlocal writes
            if threading.current_thread() is threading.main_thread() and not asyncio._get_running_loop():
                writes -= 1
                if writes < 0:
                    raise Killed
            return function(*arguments, **options)

        return call

    steps = [(Store, "try_write"), (Store, "delete_matching"), (os, "fsync")]
    steps += [(schema, "switch"), (schema, "drop_staged")]
    patches = [mock.patch.object(owner, name, mortal(getattr(owner, name))) for owner, name in steps]
    for patch in patches:
        patch.start()
    try:
        with suppress(Killed):
            yield
    finally:
        for patch in patches:
            patch.stop()


def visible(store):
    """The posts that a visitor finds, and the blogs. No command runs first."""
    store.refresh("posts", "blogs", "topics")
    searcher, search = Searcher(store), Search("walking", size=100)
    return {p.url for p in searcher.posts(search).posts}, {b.url for b in searcher.blogs(search).blogs}


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_hidden_or_erased_is_ever_seen_and_nothing_else_is_lost(cli, env, web, store, seed):
    original = Site(web, "http://a.example/", posts=10, whole=True)
    mirror = Site(web, "http://copy-of-a.example/", posts=10, same_as=original.home)
    sites = [original, mirror, *(Site(web, f"http://{name}.example/", posts=6) for name in "bc")]
    crawl(cli, *(site.home for site in sites))
    model, dice, history = Model(sites, original, mirror), random.Random(seed), []

    def homes(urls):
        return {site.home for site in sites if urls & set(site.urls)}

    for _ in range(STEPS):
        weights = {"allow": 3, "block": 3, "remove": 1.5, "take down": 3, "undo": 4, "put back": 1}
        possible = {kind: some for kind, some in model.commands().items() if some}
        (kind,) = dice.choices(list(possible), [weights.get(kind, 1) for kind in possible])
        command, writes = dice.choice(possible[kind]), dice.randrange(30)
        intended, is_killed = model.copy(), kind != "restore" and writes < 14
        intended.apply(command)
        history.append((kind, *command, writes if is_killed else "whole"))
        if kind == "restore":
            schema.drop(store)
        if is_killed:
            with killed_at(writes):
                cli(*command)
            (posts, blogs), before, after = visible(store), model.visible(), intended.visible()
            assert before & after <= posts <= before | after, history
            assert homes(before & after) <= blogs <= homes(before | after), history
        else:
            cli(*command, check=True)
        indexed = set(post_urls(cli))  # Any command finishes what a killed one left.
        model = intended if not is_killed or intended.has_the_verdicts_of(store) else model
        assert model.has_the_verdicts_of(store), history
        assert indexed == model.kept, history
        assert visible(store) == (model.visible(), homes(model.visible())), history
        archived = archived_bytes(env)
        texts = [(entry.text, site.url(entry)) for site in sites for entry in site.entries]
        assert {t for t, _ in texts if t.encode() in archived} == {t for t, u in texts if u in model.kept}, (
            history
        )
        assert all(index["aliases"] for index in store.request("GET", f"/{store.name('*')}/_alias").values())
