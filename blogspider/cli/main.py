"""The `blogspider` command. Only the chosen subcommand's module is imported, so each starts fast."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from blogspider import __version__, repository
from blogspider.child_command import obey_parent
from blogspider.config import Config
from blogspider.errors import BlogspiderError
from blogspider.events import Failed, tell
from blogspider.repository.to_do import Chore, ToDoList

# Each module has add_arguments(parser) and run(args, config), which may return an exit status.
COMMANDS = {
    "demo": ("demo", "crawl, rank and search a small sample blogosphere"),
    "discover": ("discover", "find blogs on a topic through public directories, with no list of your own"),
    "run": ("run", "crawl blogs, then rank them"),
    "search": ("search", "find the blogs that are about a topic"),
    "recommend": ("recommend", "find blogs like those in a subscription list"),
    "news": ("news", "give a digest of the new posts on some topics"),
    "serve": ("serve", "serve the search page and the API"),
    "refresh": ("refresh", "read the feeds that are due, then rank"),
    "rank": ("rank", "run the rank jobs"),
    "status": ("status", "show counts, or why one blog is missing, failing or demoted"),
    "inspect": ("inspect", "show what was read from one address, or why it is no post"),
    "import": ("importing", "take posts from a pack, JSON Lines or CSV, then rank"),
    "export": ("export", "write posts, blogs or OPML to standard output, or the collection as a pack"),
    "allow": ("verdict", "show a blog, whatever the rank jobs conclude"),
    "block": ("verdict", "keep a blog out of the results"),
    "remove": ("verdict", "erase a blog or one post, and never crawl it again"),
    "hostrank": ("hostrank", "score any host graph for link spam"),
    "evaluate": ("evaluate", "compare the rankers on your own judgments"),
    "reindex": ("reindex", "rebuild the indices from the repository, or import WARC files"),
    "compact": ("compact", "shrink the repository to what a rebuild still needs"),
    "kibana": ("kibana", "install the data views and dashboards"),
    "engine": ("engine", "start, stop or inspect the local engine"),
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="blogspider", description="Which blogs are really about this topic?"
    )
    parser.add_argument("--version", action="version", version=f"blogspider {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if argv and argv[0] == name:
            module = importlib.import_module(f"blogspider.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = parse(sys.argv[1:] if argv is None else argv)
        obey_parent()
        config = Config.from_env()
        with ToDoList(repository.folder(config)) as to_do:
            if args.command not in ("engine", "hostrank") and to_do.adopt(*Chore):
                importlib.import_module("blogspider.cli.unfinished").finish_for_another(config, to_do)
        status: int = args.run(args, config) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # As after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (BlogspiderError, OSError) as error:
        tell(Failed.of(error))
        return 1
    except KeyboardInterrupt:
        print("blogspider: interrupted.", file=sys.stderr)
        return 130
