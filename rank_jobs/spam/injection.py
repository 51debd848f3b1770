"""Sales posts that somebody has slipped into an honest blog, as happens when it is hacked."""

from collections.abc import Callable, Sequence

from blogspider.model.urls import url_key
from blogspider.model.visibility import Injection
from blogspider.text.spam_phrases import SOLICITING, TRADES, URGING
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
    planted = [link for link in links if link.followed and any(map(_is_keyword, link.anchors))]
    linking = {url_key(url) for link in planted for url in link.posts}
    texts = [f"{post.title}\n{text}".lower() for post, text in zip(named, read_texts(named), strict=True)]
    touting = [
        post.key in linking or _touts(post.title.lower(), text)
        for post, text in zip(named, texts, strict=True)
    ]
    if sum(touting) < INJECTED.fewest_posts:
        return Injection()
    all_link = sum(link.post_count for link in planted) >= len(named)  # A link lists only its first posts.
    found = [
        post
        for post, text, touts in zip(named, texts, touting, strict=True)
        if touts or all_link or SOLICITING.search(text)
    ]
    why = ground("injected", count=len(found), posts=len(posts), title=found[0].title[:100])
    return Injection([post.key for post in found], [why])


def _names_a_trade(text: str) -> bool:
    text = text.lower()
    return bool(TRADES.search(text) or SOLICITING.search(text))


def _is_keyword(anchor: str) -> bool:
    """The anchor text that a buyer of links asks for."""
    return len(anchor.split()) <= INJECTED.anchor_words and _names_a_trade(anchor)


def _touts(title: str, text: str) -> bool:
    """A writer on gambling uses its phrases too, but does not pile them up, nor urge the reader on."""
    phrases = SOLICITING.findall(text)
    is_piled = len(set(phrases)) >= INJECTED.phrases and sum(map(len, phrases)) >= INJECTED.text_share * len(
        text
    )
    return is_piled or len(set(SOLICITING.findall(title))) > 1 or bool(phrases and URGING.search(text))
