"""Time `blogspider hostrank` on a generated graph: at scale 1, a million hosts and 20 million edges."""

import tempfile
from pathlib import Path

from benchmarks.link_farms import write_large
from benchmarks.measure import BLOGSPIDER, measure, parser_for


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--scale", type=float, default=1)
    hosts = round(1_000_000 * parser.parse_args().scale)
    with tempfile.TemporaryDirectory() as folder:
        write_large(edges := Path(folder, "edges.tsv"), hosts, 20 * hosts)
        print(f"{hosts:,} hosts, {20 * hosts:,} edges: {measure([*BLOGSPIDER, 'hostrank', str(edges)])}")


if __name__ == "__main__":
    main()
