"""`blogspider engine start|stop|status|url`"""

import argparse

from blogspider.config import Config
from blogspider.engine import attach
from blogspider.engine.install import VERSION
from blogspider.engine.node import LocalNode
from blogspider.errors import BadInput
from blogspider.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "url starts it too, and prints its address with the password, for other programs."
    parser.add_argument("action", choices=["start", "stop", "status", "url"])


def run(args: argparse.Namespace, config: Config) -> None:
    node = LocalNode(config.home)
    if args.action == "stop":
        print("Stopped the local engine." if node.stop() else "The local engine is not running.")
    elif args.action == "url":
        if config.cluster.url:
            raise BadInput("ELASTICSEARCH_URL names the engine, so there is no local one to sign in to.")
        print(node.start())
    elif config.cluster.url:
        _show_cluster(config)
    else:
        if args.action == "start" or ((record := node.record()) and node.reason_to_restart(record)):
            attach(config)
        _show_node(node)


def _show_cluster(config: Config) -> None:
    client = attach(config).client
    print(printable(f"{client.product.name} {client.product.version} answers at {client.address}."))
    print("ELASTICSEARCH_URL names it, so the local engine is not used.")


def _show_node(node: LocalNode) -> None:
    record = node.record()
    if record and node.running(record):
        state = "running" if record.ready else "starting"
        print(f"The local engine (OpenSearch {VERSION}) is {state} at {record.url}, process {record.pid}.")
    else:
        print("The local engine is not running. Any command that needs it starts it.")
    print(f"Home: {node.home}")
    if record and not node.original_home(record):
        print(f"Data: {node.folder(record) / 'data'}")
        print(f"Log:  {node.log}")
