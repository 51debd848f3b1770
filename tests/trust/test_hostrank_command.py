import json
import os

import pytest

from blogspider.errors import BadInput
from rank_jobs.link_farms.edge_list import read_hostmap
from rank_jobs.link_farms.site_lists import listed_among, read_sites
from tests.trust.test_farms import TOP, clique, community


def edges_in(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "edges.tsv"
    path.write_text(text, encoding)
    hostmap = read_hostmap(path)
    return {(hostmap.hosts[a], hostmap.hosts[b]): n for (a, b), n in hostmap.links.todok().items()}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "a.example\tb.example\t1200\nb.example\ta.example\t1\n",
        "a.example b.example 1200\nb.example  a.example\n",
        'My links\n\nSource,Target,Count\r\nA.example,b.example,"1,200"\r\nb.example,a.example,1.0\r\n',
        "links;to host;from host\n1200;b.example;a.example\n1;a.example;b.example\n",
        "보낸 곳\t받은 곳\t수\na.example\tb.example\t1200\nb.example\ta.example\t1\n",
        "https://www.a.example/1\tb.example\t1199\na.example\thttp://b.example/\nb.example\ta.example\n",
    ],
)
def test_edge_lists_as_people_save_them(tmp_path, text, encoding):
    expected = {("a.example", "b.example"): 1200, ("b.example", "a.example"): 1}
    assert edges_in(tmp_path, text, encoding) == expected


def test_hosts_may_have_any_names(tmp_path):
    assert edges_in(tmp_path, "from\tto\t2\n1\t2\n") == {("from", "to"): 2, ("1", "2"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no links"),
        ("a.example\tb.example\tmany\nb.example\ta.example\t1", 'line 1: "many" is not a number'),
        ("a\tb\t1\nb\ta\t-4", 'line 2: "-4" is not a number'),
        ("a\tb\t1e999", "is not a number"),
        ("a\tb\t1.200", "two ways"),
        ("a\tb\t1\nb\tc\t1\nc.example", 'line 3: "c.example" is not a source, a target'),
        ("a\tb\t1\n\tb\t1", "line 2: a host is missing"),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, message):
    with pytest.raises(BadInput, match=message):
        edges_in(tmp_path, text)


def test_trusting_a_platform_trusts_none_of_its_tenants(tmp_path):
    path = tmp_path / "whitelist.txt"
    path.write_text("https://www.Tistory.com/\nvelog.io\nvelog.io/@kim # unlike spam.example\n")
    hosts = [
        "tistory.com",
        "www.tistory.com",
        "velog.io/@kim",
        "a.tistory.com",
        "velog.io/@a",
        "spam.example",
    ]
    assert listed_among(hosts, read_sites(path)).tolist() == [True] * 3 + [False] * 3


def test_the_command_needs_no_engine(tmp_path, run_cli):
    edges = [(*edge, 1) for edge in community("web")] + clique("farm", 10, 80)
    (tmp_path / "edges.tsv").write_text("".join(f"{a}\t{b}\t{count}\n" for a, b, count in edges))
    (tmp_path / "trusted.txt").write_text("\n".join(TOP))
    env = os.environ | {"BLOGSPIDER_HOME": str(tmp_path / "home")}
    done = run_cli(
        env, "hostrank", tmp_path / "edges.tsv", "--whitelist", tmp_path / "trusted.txt", check=True
    )
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert (len(rows), rows[0]["host"]) == (610, "web0")
    farm = [row for row in rows if row["is_spam"]]
    assert {row["host"] for row in farm} == {f"farm{n}" for n in range(10)}
    assert {(row["spam_score"], row["spam_mass"]) for row in farm} == {(0.75, 1)}
    assert "10 hosts that get 90 of their 90 incoming links from each other" in farm[0]["reason"]
    assert not (tmp_path / "home").exists()


def test_a_blocklist_passes_distrust_only_to_partners(tmp_path, run_cli):
    partners = [*clique("ring", 4), *((f"web{n}", f"ring{n % 4}") for n in range(30, 34))]
    bystanders = [("ring0", "web40"), ("ring0", "victim"), ("victim", "web1"), ("critic", "ring0")]
    edges = community("web") + partners + bystanders
    (tmp_path / "edges.tsv").write_text("".join(f"{a}\t{b}\n" for a, b, *_ in edges))
    (tmp_path / "spam.csv").write_text("Host,Note\r\nRING0,pills\r\n", "utf-16")

    def scores(*options):
        done = run_cli(os.environ, "hostrank", tmp_path / "edges.tsv", *options, check=True)
        return {row["host"]: row["spam_score"] for row in map(json.loads, done.stdout.splitlines())}

    before, after = scores(), scores("--blocklist", tmp_path / "spam.csv")
    assert max(before.values()) < 0.3
    assert {host for host in after if after[host] >= 0.3} == {f"ring{n}" for n in range(4)}
    assert all(after[host] == before[host] for host in ("victim", "critic", "web40"))


def test_the_command_accuses_no_host_for_a_shared_or_a_received_link(tmp_path, run_cli):
    readers = [(f"reader{n}", "library") for n in range(6)]
    thanked = [(f"user{n}", "theme") for n in range(6)] + [("theme", "user0")]
    framing = [(f"farm{n}", "victim") for n in range(10)]
    edges = community("web") + readers + thanked + clique("farm", 10) + framing
    (tmp_path / "edges.tsv").write_text("".join(f"{a}\t{b}\t1\n" for a, b, *_ in edges))
    done = run_cli(os.environ, "hostrank", tmp_path / "edges.tsv", check=True)
    rows = map(json.loads, done.stdout.splitlines())
    assert {row["host"] for row in rows if row["is_spam"]} == {f"farm{n}" for n in range(10)}
