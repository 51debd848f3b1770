"""How prominently a blog lists each address now. That decides between two addresses of one post."""

import sys
from collections import defaultdict

from blogspider.extract.assembly.inputs import BlogInputs
from blogspider.model.urls import url_key

IN_THE_FEED, ON_THE_HOME_PAGE, IN_ANOTHER_LIST, ROLLED_OFF_THE_FEED = range(4)
NOWHERE = sys.maxsize  # Only posts link to it, or nothing does.


def prominence(inputs: BlogInputs) -> defaultdict[str, int]:
    """By key, the lowest first. An address passes its place on to its redirect's and its canonical one."""
    places = defaultdict[str, int](lambda: NOWHERE)

    def note(key: str, place: int) -> None:
        places.setdefault(key, place)
        if (page := inputs.pages.get(key)) and page.meta.canonical:
            places.setdefault(url_key(page.meta.canonical), place)

    lists = [(inputs.feed, IN_THE_FEED)] if inputs.feed else []
    lists += [(inputs.front, ON_THE_HOME_PAGE), *((page, IN_ANOTHER_LIST) for page in inputs.catalogues)]
    unopened = {key: page for key, page in inputs.pages.items() if not page.leads.likely_post}
    for listing, place in lists:  # It grows by the lists that these lead to.
        for key in map(inputs.final_key, listing.leads.pages):
            if key not in places:
                note(key, place)
            if key in unopened:
                lists.append((unopened.pop(key), IN_ANOTHER_LIST))
    # A feed remembers its entries in the order in which it last listed them.
    for place, entry in enumerate(inputs.feed.entries if inputs.feed else (), ROLLED_OFF_THE_FEED):
        note(inputs.final_key(entry.page_key), place)
    return places
