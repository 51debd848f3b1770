"""`blogspider import` of a file, the same again, `export pack`, and the import of that pack.

Each import includes its ranking, with no encoder.
"""

import tempfile
from pathlib import Path

from benchmarks.measure import BLOGSPIDER, engine_cpu_seconds, measure, parser_for
from benchmarks.scratch import scratch_collection
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store


def timed(label: str, arguments: list[str], store: Store, env: dict[str, str]) -> None:
    before = engine_cpu_seconds(store)
    cost = measure([*BLOGSPIDER, *arguments], env | {"BLOGSPIDER_MODEL": "none"})
    held = f"{store.count('blogs', HAS_POSTS):,} blogs, {store.count('posts'):,} posts"
    print(
        f"{label}: {cost}; the engine took {engine_cpu_seconds(store) - before:.0f} s CPU; {held}", flush=True
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("file", help="posts, as `blogspider import` takes them")
    file = parser.parse_args().file
    with tempfile.TemporaryDirectory() as folder:
        pack = Path(folder, "blogs.pack")
        with scratch_collection() as collection:
            timed("import", ["import", file], *collection)
            timed("import again", ["import", file], *collection)
            timed("export pack", ["export", "pack", str(pack)], *collection)
        print(f"The pack has {pack.stat().st_size / 1e6:.1f} MB.")
        with scratch_collection() as collection:
            timed("import of the pack", ["import", str(pack)], *collection)


if __name__ == "__main__":
    main()
