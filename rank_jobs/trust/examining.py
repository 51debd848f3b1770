"""From one blog's posts and links to the evidence that is kept of it. Nothing here touches the engine."""

from collections.abc import Callable, Sequence
from datetime import date
from math import ceil

from blogspider.model.clock import now_iso
from blogspider.model.records import Json
from blogspider.model.urls import url_key
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.mirrors.fingerprints import fingerprints_of
from rank_jobs.mirrors.provenance import provenance_of
from rank_jobs.spam.detection import Sample, spam_signals
from rank_jobs.spam.families import traits_of
from rank_jobs.spam.injection import find_injection
from rank_jobs.spam.parameters import DUMP, EVIDENCE, FAMILIES, FILLED_IN
from rank_jobs.spam.templates import Template, template_of
from rank_jobs.spam.timing import quiet_months
from rank_jobs.trust.records import BlogRecord, Content, Outlinks


def examine(
    blog: BlogRecord,
    home: Json,
    posts: list[PostFacts],
    links: list[LinkFacts],
    read_texts: Callable[[Sequence[PostFacts]], list[str]],
) -> tuple[Content, Outlinks]:
    name = "\n".join(filter(None, (home.get("title"), home.get("description"))))
    injection = find_injection(name, posts, links, read_texts)
    if foreign := set(injection.posts):  # The blog is judged by the rest, and does not vouch for their links.
        posts = [post for post in posts if post.key not in foreign]
        links = [link for link in links if not (link.posts and foreign.issuperset(map(url_key, link.posts)))]
    fingerprints, repetition = fingerprints_of(posts)

    def read_template() -> Template:
        some = posts[:: ceil(len(posts) / FILLED_IN.sampled_posts)]
        return template_of([(post.title, text) for post, text in zip(some, read_texts(some), strict=True)])

    # A home page that lists injected posts would seem to tout.
    front = name if foreign else f"{name}\n{home.get('home_text') or ''}"
    sample = Sample(front, posts, links, repetition.shares, read_template, blog.partly_read, is_silent(blog))
    is_template = sum(repetition.shares) >= FAMILIES.template * len(posts)
    content = Content(
        spam_signals(sample),
        provenance_of(posts, links),
        fingerprints,
        injection,
        traits_of(links, len(posts), repetition.hashes if is_template else []),
        is_kept_up=quiet_months([post.day for post in posts]) >= EVIDENCE.kept_up_months,
    )
    return content, Outlinks.of(links)


def is_silent(blog: BlogRecord) -> bool:
    """As far as the crawler has seen: time that passes with no check proves nothing."""
    if not blog.last_post:
        return False
    last_post, seen = (
        date.fromisoformat(time[:10]) for time in (blog.last_post, blog.checked_at or now_iso())
    )
    return (seen - last_post).days >= DUMP.silent_days
