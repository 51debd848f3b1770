"""A blog's links to other sites, one record for each address."""

import re
from collections import Counter
from collections.abc import Sequence

from blogspider.extract import roles
from blogspider.extract.assembly.draft import Draft
from blogspider.extract.page import Outline, Page
from blogspider.extract.paths import is_asset
from blogspider.model.records import Link
from blogspider.model.urls import url_key

MAX_ANCHORS = 10
MAX_BLOG_LINKS = 20_000

_BLOGROLL_HEADING = re.compile(
    r"(?:my |other |favou?rite |recommended )?(?:blog ?roll|blog list|blogs(?: (?:i|we) \w+)?|links|friends"
    r"|(?:이웃|친구|추천)(?: ?블로그)?|링크|즐겨찾기|友情链接|友链)\W*",
    re.IGNORECASE,
)
_SHARE_BUTTON = re.compile(
    r"/(?:sharer?|sharearticle|share-post|intent|submit|pin/create)\b.*\?", re.IGNORECASE
)


def outside_links(pages: Sequence[Page], posts: Sequence[Draft]) -> list[Link]:
    # By identity, since entries may share an address.
    post_at = {id(part.page): (part, post.page.url) for post in posts for part in (post, *post.later_pages)}
    links: dict[str, Link] = {}
    anchors: dict[str, Counter[str]] = {}
    keys: dict[str, str] = {}
    for page in pages:
        outline, (draft, post_url) = page.outline, post_at.get(id(page), (None, ""))
        in_text = _lines_in_post(draft) if draft and outline.anchors else set()
        listed = _blogroll_lines(outline) if outline.anchors and not (draft and draft.from_feed) else set()
        on_page: set[str] = set()
        for anchor in outline.anchors:
            if (key := keys.get(anchor.url)) is None:
                is_citation = not (is_asset(anchor.url) or _SHARE_BUTTON.search(anchor.url))
                key = keys[anchor.url] = url_key(anchor.url) if is_citation else ""
            if not key:
                continue
            if (link := links.get(key)) is None:
                link = links[key] = Link(url=anchor.url, pages=0, followed=False)
                anchors[key] = Counter()
            link.pages += key not in on_page
            on_page.add(key)
            if outline.zone(anchor.line) & roles.COMMENTS:
                continue
            link.sponsored |= anchor.rel == "sponsored"
            link.followed |= anchor.rel in ("", "friend") and not page.meta.nofollow
            link.blogroll |= anchor.rel == "friend" or (anchor.line in listed and anchor.line not in in_text)
            if anchor.line in in_text and post_url not in link.posts[-1:]:
                link.posts.append(post_url)
            if anchor.text and anchor.rel != "ugc":
                anchors[key][anchor.text] += 1
    for key, link in links.items():
        link.anchors = [text for text, _ in anchors[key].most_common(MAX_ANCHORS)]
    chosen = sorted(links, key=lambda key: (not links[key].followed, -links[key].pages, key))[:MAX_BLOG_LINKS]
    return [links[key] for key in sorted(chosen)]


def _lines_in_post(draft: Draft) -> set[int]:
    """A picture's link is the post's, even where its alt text is not."""
    return {*draft.kept, *(n for n in range(draft.start, draft.end) if draft.zone(n) == roles.PICTURE)}


def _blogroll_lines(outline: Outline) -> set[int]:
    """Lines in a box named as a blogroll, or in the run of links under a heading such as "Friends"."""
    listed, under_heading = set(), False
    for number, (line, linked, zone) in enumerate(
        zip(outline.lines, outline.linked, outline.zones, strict=True)
    ):
        if not linked:
            under_heading = len(line) < 30 and bool(_BLOGROLL_HEADING.fullmatch(line))
        elif under_heading or zone & roles.BLOGROLL:
            listed.add(number)
    return listed
