"""Indices in an older format are rebuilt from the repository by the first command that meets them."""

import os

from blogspider.child_command import ChildCommand
from blogspider.config import Config
from blogspider.errors import OtherIndexVersion
from blogspider.index import schema
from blogspider.index.lease import lease
from blogspider.index.store import Store
from blogspider.terminal import say


def upgrade(store: Store, config: Config) -> None:
    if not _is_outdated(store):
        return
    schema.prepare_kept(store)
    with lease(store, "upgrade", lambda holder: say(f"Waiting for the upgrade of the indices ({holder})...")):
        if not _is_outdated(store):
            return
        say("These indices are from an earlier blogspider. Rebuilding them from the repository, once...")
        # Apart, since the caller may be a spider or a web server.
        reindex = ChildCommand(["reindex"], os.environ | {"BLOGSPIDER_HOME": str(config.home)})
        reindex.run(say, stderr=None)
        if _is_outdated(store):
            raise OtherIndexVersion(
                "The indices are unchanged. Mend the cause above, then run: blogspider reindex"
            )


def _is_outdated(store: Store) -> bool:
    versions = [
        (found or 0, schema.version(index)) for index, (_, found) in schema.live_indices(store).items()
    ]
    return any(found < ours for found, ours in versions) and all(found <= ours for found, ours in versions)
