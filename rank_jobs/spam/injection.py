"""Sales posts that somebody has slipped into an honest blog, as happens when it is hacked."""

from collections.abc import Callable, Sequence

from blogspider.model.urls import url_key
from blogspider.model.visibility import Injection
from blogspider.text.spam_phrases import ADVERTISING, EVERYDAY, SOLICITING, TRADES, URGING
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.reasons import ground
from rank_jobs.spam.parameters import EVIDENCE, INJECTED


def find_injection(
    name: str,
    posts: Sequence[PostFacts],
    links: Sequence[LinkFacts],
    read_texts: Callable[[Sequence[PostFacts]], list[str]],
) -> Injection:
    """`name` is the blog's title and description. A blog that names such a trade there writes about it."""
    named = [post for post in posts if _names_a_trade(post.title)]
    fewest_others = max(EVIDENCE.fewest_posts, INJECTED.own_share * len(posts))
    if not INJECTED.fewest_posts <= len(named) <= len(posts) - fewest_others or _names_a_trade(name):
        return Injection()
    texts = [f"{post.title}\n{text}".lower() for post, text in zip(named, read_texts(named), strict=True)]
    soliciting = {post.key for post, text in zip(named, texts, strict=True) if _sales_talk(text)}
    touting = {post.key for post, text in zip(named, texts, strict=True) if _touts(post.title.lower(), text)}
    linking = _with_bought_links({post.key for post in named}, soliciting, links)
    if len(touting) < INJECTED.fewest_posts and len(touting | linking) < INJECTED.fewest_linking:
        return Injection()
    foreign = touting | linking | soliciting
    found = [post for post in named if post.key in foreign]
    why = ground("injected", count=len(found), posts=len(posts), title=found[0].title[:100])
    return Injection([post.key for post in found], [why])


def _sales_talk(text: str) -> list[str]:
    phrases = SOLICITING.findall(text)
    return [] if EVERYDAY.issuperset(phrases) else phrases


def _names_a_trade(text: str) -> bool:
    text = text.lower()
    return bool(TRADES.search(text) or _sales_talk(text))


def _with_bought_links(named: set[str], soliciting: set[str], links: Sequence[LinkFacts]) -> set[str]:
    """A trade's name is not enough for an anchor: "named slots" and "Casino Royale" sell nothing."""
    found: set[str] = set()
    for link in links:
        short = (text.lower() for text in link.anchors if len(text.split()) <= INJECTED.anchor_words)
        if link.followed and (anchors := "\n".join(filter(_names_a_trade, short))):
            # A link lists only its first posts.
            is_in_all = link.post_count > len(link.posts) and link.post_count >= len(named)
            keys = named if is_in_all else named.intersection(map(url_key, link.posts))
            found |= keys if ADVERTISING.search(anchors) or _sales_talk(anchors) else keys & soliciting
    return found


def _touts(title: str, text: str) -> bool:
    """A writer on gambling uses its phrases too, but does not pile them up, nor urge the reader on."""
    phrases = _sales_talk(text)
    is_piled = len(set(phrases)) >= INJECTED.phrases and sum(map(len, phrases)) >= INJECTED.text_share * len(
        text
    )
    return is_piled or len(set(_sales_talk(title))) > 1 or bool(phrases and URGING.search(text))
