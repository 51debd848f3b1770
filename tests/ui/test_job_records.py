"""The page's jobs, with no engine and no browser."""

import os
import threading
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider import events
from blogspider.child_command import ChildCommand
from blogspider.cli import console, job_records
from blogspider.seeds import Seeds, seeds_in_text
from search_ui.errors import NotFound


class Held:
    """In place of a command. It ends when it is stopped, or when the test gives it a status."""

    def __init__(self, arguments, detached, journal):
        self.arguments, self.journal = arguments, journal
        self.stopped, self.status, self.ended = False, 130, threading.Event()

    def run(self, hear):
        self.ended.wait()
        hear("last words")
        return self.status

    def stop(self, grace=0):
        self.stopped = True
        self.ended.set()

    def end(self, status, *told):
        for event in told:
            events.append(self.journal, event)
        self.status = status
        self.ended.set()


@pytest.fixture
def started(monkeypatch):
    commands = []

    def start(*args, **options):
        commands.append(Held(*args, **options))
        return commands[-1]

    monkeypatch.setattr(job_records, "ChildCommand", start)
    return commands


def reach(jobs, *states):
    """The newest job first."""
    deadline = time.monotonic() + 30
    while (now := tuple(job.state for job in jobs.jobs())) != states:
        assert time.monotonic() < deadline, now
        time.sleep(0.01)


def test_jobs_outlast_the_server_and_go_on_with_the_same_list(started, tmp_path):
    listed = seeds_in_text("https://name:secret@a.example/\nno address\n", "mine.txt")
    with closing(console.Subprocesses(tmp_path)) as jobs:
        first = jobs.crawl(listed, follow_links=True)
        assert jobs.crawl(listed, follow_links=True).id == first.id
        second, third = jobs.discover(["rye"], None), jobs.discover(["spelt"], None)
        reach(jobs, "waiting", "waiting", "running")
        jobs.stop(third.id)
    (tmp_path / "1").mkdir()  # As a kill can leave it.
    with closing(console.Subprocesses(tmp_path)) as jobs:
        reach(jobs, "stopped", "cut_off", "cut_off")
        assert jobs.again(first.id).events == jobs.again(first.id).events == [events.Skipped(["no address"])]
        assert len(started) == 4 and started[3].arguments == started[0].arguments
        started[3].end(0)
        assert jobs.discover(["rye"], None).id > third.id  # It takes the place of the one that was cut off.
        reach(jobs, "running", "stopped", "partly_done")
        with pytest.raises(NotFound):
            jobs.again(second.id)
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.glob("*/*"))


@pytest.mark.parametrize(
    ("status", "told", "state", "added"),
    [
        (0, [events.Crawled(1, 3)], "done", []),
        (0, [events.Unread("http://a.example/", None, "dns")], "partly_done", []),
        (1, [events.Failed("disk_full", "No room.")], "failed", []),
        (-9, [], "failed", [events.Failed("crashed", "")]),
    ],
)
def test_a_job_says_how_it_ended(started, tmp_path, capsys, status, told, state, added):
    with closing(console.Subprocesses(tmp_path)) as jobs:
        jobs.discover(["rye"], None)
        started[0].end(status, *told)
        reach(jobs, state)
        assert jobs.jobs()[0].events == told + added
    assert ("last words" in capsys.readouterr().err) == bool(added)


def test_a_verdict_waits_until_the_one_before_is_in_force(started, tmp_path):
    with closing(console.Subprocesses(tmp_path)) as jobs:
        for verdict in ("block", "allow"):
            jobs.rule(verdict, ["a.example"], undo=False)
        reach(jobs, "waiting", "running")
        events.append(started[0].journal, events.Decided())
        reach(jobs, "running", "running")


ADDRESSES = st.builds(
    "{}blog{}.example/{}".format,
    st.sampled_from(["", "http://", "https://"]),
    st.integers(0, 3),
    st.lists(st.sampled_from([*"?=&';a글", "&amp;", "&copy;", "%20", ".txt"]), max_size=5).map("".join),
)


@given(st.lists(st.tuples(ADDRESSES, st.none() | ADDRESSES), min_size=1, max_size=4))
def test_a_job_gets_all_that_its_list_said(entries):
    listed = Seeds()
    for feed, site in entries:
        url = listed.add(feed, "")
        listed.sites |= {url: Seeds().add(site, "")} if site else {}
    listed.urls = list(dict.fromkeys(listed.urls))
    assert seeds_in_text(console._as_opml(listed), "") == listed


def test_a_command_that_is_stopped_while_python_starts_ends_quietly(tmp_path):
    os.mkfifo(edges := tmp_path / "edges")  # Reading it takes for ever.
    command, lines = ChildCommand(["hostrank", str(edges)], detached=True), []
    threading.Timer(0.01, command.stop).start()
    assert (command.run(lines.append), lines) in [(130, ["blogspider: interrupted."]), (None, [])]
