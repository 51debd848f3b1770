"""How prominently a blog lists each address now. That decides between two addresses of one post."""

from collections import defaultdict
from enum import IntEnum

from blogspider.extract.assembly.inputs import BlogInputs
from blogspider.model.urls import url_key


class Listed(IntEnum):
    IN_THE_FEED = 0
    ON_THE_HOME_PAGE = 1
    ELSEWHERE = 2  # In a sitemap, another feed, or a list that the home page leads to.
    NOWHERE = 3  # Only posts link to it, or nothing does.


def prominence(inputs: BlogInputs) -> defaultdict[str, Listed]:
    """By key. An address passes its place on to where it redirects, and to its canonical address."""
    places = defaultdict[str, Listed](lambda: Listed.NOWHERE)
    lists = [(inputs.feed, Listed.IN_THE_FEED)] if inputs.feed else []
    lists += [(inputs.front, Listed.ON_THE_HOME_PAGE), *((x, Listed.ELSEWHERE) for x in inputs.catalogues)]
    for listing, place in lists:  # Which grows, breadth first.
        for key in map(inputs.final_key, listing.leads.pages):
            if key in places:
                continue
            places[key] = place
            if (page := inputs.pages.get(key)) and not page.leads.likely_post:
                lists.append((page, Listed.ELSEWHERE))
            elif page and page.meta.canonical:
                places.setdefault(url_key(page.meta.canonical), place)
    return places
