"""The sample, through the real crawler."""

import subprocess
import sys
from collections.abc import Mapping
from typing import IO, Any

from blogspider.sample.content import all_sites
from blogspider.sample.proxy import serve
from blogspider.sample.render import render


def crawl_sample(environ: Mapping[str, str], output: IO[Any] | None = None) -> int:
    """Run `blogspider run` on the sample, with the home and cluster that `environ` names."""
    sites = all_sites()
    # At depth 0, the real sites that the sample cites are not asked for.
    command = [sys.executable, "-P", "-m", "blogspider", "run", "--depth", "0", "--delay", "0"]
    direct = {name: value for name, value in environ.items() if not name.lower().endswith("_proxy")}
    with serve(render(sites).get) as proxy:
        return subprocess.call([*command, *(site.url for site in sites)], env=direct | proxy, stdout=output)
