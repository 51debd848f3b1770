"""The directory and `export site` on real collections."""

import json

from search_ui.directory import cache
from search_ui.directory.building import build
from search_ui.directory.edits import Edits
from search_ui.search import Searcher
from tests.ui.corpus import filler

EDITS = """
hide = ["Cycling", "Nonesuch"]
rename = { sourdough = "Bread & more" }
[[add]]
name = "Outdoors"
query = "cycling OR hiking"
group = "Sport"
"""


def everything_in(folder):
    return "\n".join(f"{path.name} {path.read_text()}" for path in folder.rglob("*") if path.is_file())


def test_a_crawled_collections_topics_list_only_what_a_search_calls_a_fit(sample):
    searcher = Searcher(sample.store)
    topics = list(build(sample.store, searcher, Edits()).topics())
    assert len(topics) >= 3
    for topic in topics:
        assert set(topic.blogs) <= {(blog.key, blog.fit) for blog in searcher.fitting([topic.query])}


def test_the_owners_edits_and_verdicts_reach_the_directory_and_an_earlier_export(
    cli, config, store, tmp_path, monkeypatch
):
    subjects = {"crumb": "sourdough", "levain": "sourdough", "spokes": "cycling", "ridge": "hiking"}
    homes = {f"https://{name}.example/": tag for name, tag in subjects.items()}
    rows = (
        {"blog_url": home, "url": f"{home}{n}", "title": f"{tag} {n}", "tags": [tag]}
        | {"text": f"On {tag}. {filler(f'{home}{n}')} THE END"}
        for home, tag in (homes | {"http://10.0.0.7/": "sourdough"}).items()
        for n in range(4)
    )
    (posts := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("import", str(posts), check=True)
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 120)
    monkeypatch.setattr(cache, "REST", 1e9)  # So that no new build can be what hides a blog.
    served, site = cache.DirectoryCache(config.home), tmp_path / "site"

    def listed():
        return {topic.name: {blog.key for blog in topic.blogs} for topic in served.get(store).topics()}

    assert listed().keys() == {"Sourdough", "Cycling", "Hiking"}
    cli("export", "site", str(site), check=True)
    (site / "CNAME").write_text("blogs.example")
    before = everything_in(site)
    assert all(name in before for name in subjects) and "On sourdough." in before
    assert "THE END" not in before and "10.0.0.7" not in before

    (config.home / "directory.toml").write_text(EDITS)
    assert listed().keys() == {"Bread & more", "Hiking", "Outdoors"}
    assert listed()["Outdoors"] == {"spokes.example", "ridge.example"}
    assert "Sport" in [group.name for group in served.get(store).groups]

    cli("block", "https://levain.example/", check=True)
    cli("remove", "https://ridge.example/", check=True)
    assert listed().keys() == {"Bread & more", "Outdoors"}
    assert not {"levain.example", "ridge.example"} & served.get(store).blogs()
    assert "Nonesuch changes nothing" in cli("export", "site", str(site), check=True).stderr
    after = everything_in(site)
    assert "Bread &amp; more" in after and "CNAME blogs.example" in after
    assert "levain" not in after and "ridge" not in after and "hiking" not in after.lower()


def test_blogs_with_no_tags_get_topics_from_their_titles(cli, store, tmp_path):
    rows = (
        {"blog_url": f"https://{name}.example/", "url": f"https://{name}.example/{name}-{n}"}
        | {"title": f"{subject} 이야기 {n}", "text": filler(f"{name}{n}")}
        for name, subject in (("jar", "김치"), ("crock", "김치"), ("ridge", "등산"))
        for n in range(10)
    )
    (posts := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("import", str(posts), check=True)
    topics = build(store, Searcher(store), Edits()).topics()
    assert {topic.name: len(topic.blogs) for topic in topics} == {"김치": 2, "등산": 1}
