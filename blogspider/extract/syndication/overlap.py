"""What one of a blog's feeds is to its others."""

from collections.abc import Sequence

from blogspider.extract.page import Page


def holds_comments(feed: Page, others: Sequence[Page]) -> bool:
    """Each entry is a part of a page, and several of those pages are other posts in the other feeds."""
    if any(entry.key == entry.page_key for entry in feed.entries):
        return False
    titles = {entry.key: entry.title for other in others for entry in other.entries}
    return len({x.page_key for x in feed.entries if titles.get(x.page_key, x.title) != x.title}) > 1


def adds_posts(feed: Page, others: Sequence[Page]) -> bool:
    """A feed in another format, or of one tag, adds none, although it may reach further back."""
    known = [entry for other in others for entry in other.entries]
    keys, titles = {entry.key for entry in known}, {entry.title for entry in known if entry.title}
    added = [entry for entry in feed.entries if entry.key not in keys and entry.title not in titles]
    if len(added) == len(feed.entries):
        return bool(added)
    oldest = min((entry.published for entry in known if entry.published), default="")
    return any((entry.published or "") >= oldest for entry in added)
