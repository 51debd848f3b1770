"""The CPU time of a first pass's extraction: reading a feed, its digest, and assembling its blog.

Takes saved feeds, or else makes up feeds of short plain summaries. The checksum covers all that was read,
so it tells whether a change that was made for speed changed a result.
"""

import hashlib
import random
import time
from collections import Counter
from pathlib import Path

import msgspec

from benchmarks.measure import parser_for
from blogspider.extract import assemble, read_page, reading_digest
from blogspider.model.records import Fetched

NOW = "2026-03-10T06:00:00+00:00"
WORDS = "the wren and heron came at dawn by reeds with song that lasted a minute or so"


def made_up(number: int) -> bytes:
    chance, home = random.Random(number), f"https://blog{number}.example/"

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS.split(), k=count))

    entries = "".join(
        f'<entry><title>{words(6)}</title><link href="{home}{n}/"/><id>{home}{n}/</id>'
        f"<published>2025-{chance.randint(1, 12):02}-{n:02}T{chance.randint(0, 23):02}:00:00Z</published>"
        f'<category term="{words(1)}"/><summary>{words(80)}</summary></entry>'
        for n in range(1, 21)
    )
    return f'<feed><title>{words(2)}</title><link href="{home}"/>{entries}</feed>'.encode()


def report(answers: list[Fetched]) -> str:
    seconds: Counter[str] = Counter()
    checksum, entries = hashlib.blake2b(digest_size=8), 0
    for answer in answers:
        start = time.process_time()
        feed, read = read_page(answer), time.process_time()
        digest, digested = reading_digest(feed), time.process_time()
        blog, assembled = assemble(feed.leads.home, [feed]), time.process_time()
        seconds.update(read=read - start, digest=digested - read, assemble=assembled - digested)  # type: ignore[call-overload]
        checksum.update(msgspec.msgpack.encode([feed, digest, blog]))
        entries += len(feed.entries)
    steps = ", ".join(f"{step} {1e6 * spent / entries:.0f}" for step, spent in seconds.items())
    return (
        f"{len(answers):,} feeds, {entries:,} entries. µs an entry: {steps}. Checksum {checksum.hexdigest()}"
    )


def main() -> None:
    options = parser_for(__doc__)
    options.add_argument("feeds", nargs="*", type=Path, metavar="FEED")
    bodies = [path.read_bytes() for path in options.parse_args().feeds] or list(map(made_up, range(300)))
    print(report([Fetched(f"https://blog{n}.example/feed", 200, {}, x, NOW) for n, x in enumerate(bodies)]))


if __name__ == "__main__":
    main()
