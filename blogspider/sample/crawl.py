"""The sample, through the real crawler."""

import subprocess
import sys
from collections.abc import Mapping
from datetime import date

from blogspider.errors import BlogspiderError
from blogspider.sample.content import all_sites
from blogspider.sample.proxy import serve
from blogspider.sample.render import render


def crawl_sample(environ: Mapping[str, str], newest: date | None = None) -> str:
    """Run `blogspider run` on it, with the home and cluster that `environ` names. Return its summary."""
    sites = all_sites()
    # At depth 0, the real sites that the sample cites are not asked for.
    command = [sys.executable, "-P", "-m", "blogspider", "run", "--depth", "0", "--delay", "0"]
    direct = {name: value for name, value in environ.items() if not name.lower().endswith("_proxy")}
    with serve(render(sites, newest).get) as proxy:
        seeds = [site.url for site in sites]
        done = subprocess.run([*command, *seeds], env=direct | proxy, capture_output=True, text=True)
    if done.returncode:
        raise BlogspiderError(f"The sample crawl failed.\n{done.stderr}")
    return done.stdout
