"""What the session's fork server loads once, so that a worker process starts in milliseconds."""

import gc
import importlib

from blogspider.model import urls

for name in ("blogspider.cli.run", "blogspider.cli.reindex", "blogspider.index.clients.opensearch"):
    importlib.import_module(name)
urls._public_suffixes()
gc.freeze()
