"""`blogspider kibana URL`, or `blogspider kibana --print`"""

import argparse
import sys

import msgspec

from blogspider.config import Cluster, Config, read_settings
from blogspider.terminal import printable
from search_ui.kibana import Kibana, import_file, saved_objects


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To sign in, set KIBANA_API_KEY, or KIBANA_USERNAME and KIBANA_PASSWORD."
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("url", nargs="?", metavar="URL", help="Kibana or OpenSearch Dashboards")
    target.add_argument(
        "--print", action="store_true", help="write the import file to standard output instead"
    )


def run(args: argparse.Namespace, config: Config) -> None:
    objects = saved_objects(config.indexing.prefix)
    if args.print:
        sys.stdout.buffer.write(import_file(objects))
        return
    kibana = Kibana(msgspec.structs.replace(read_settings(Cluster, "KIBANA_"), url=args.url))
    kibana.install(objects)
    print(f"Installed {len(objects)} saved objects.")
    for saved in objects:
        if saved["type"] == "dashboard":
            print(printable(f"{saved['attributes']['title']}  {kibana.link(saved)}"))
