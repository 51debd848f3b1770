"""The sample, through the real crawler."""

from collections.abc import Mapping
from datetime import date
from tempfile import TemporaryFile

from blogspider.child_command import ChildCommand
from blogspider.errors import BlogspiderError
from blogspider.sample.content import all_sites
from blogspider.sample.proxy import serve
from blogspider.sample.render import render


def crawl_sample(environ: Mapping[str, str], newest: date | None = None) -> str:
    """Run `blogspider run` on it, with the home and cluster that `environ` names. Return its summary."""
    sites = all_sites()
    # At depth 0, the real sites that the sample cites are not asked for.
    arguments = ["run", "--depth", "0", "--delay", "0", *(site.url for site in sites)]
    direct = {name: value for name, value in environ.items() if not name.lower().endswith("_proxy")}
    summary: list[str] = []
    with serve(render(sites, newest).get) as proxy, TemporaryFile("w+", errors="replace") as messages:
        if ChildCommand(arguments, direct | proxy).run(summary.append, stderr=messages):
            messages.seek(0)
            raise BlogspiderError(f"The sample crawl failed.\n{messages.read()}")
    return "".join(f"{line}\n" for line in summary)
