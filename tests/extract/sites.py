"""Small made-up blogs, read without any network."""

from blogspider.extract import assemble, read_page
from blogspider.model.records import Fetched

HOME = "https://birds.example/"
NOW = "2026-03-10T06:00:00+00:00"
BIRDS = ("Wren", "Robin", "Heron", "Swift", "Avocet")


def read(url, body, content_type="text/html", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if content_type:
        headers["content-type"] = content_type
    return read_page(Fetched(url, 200, headers, body.encode() if isinstance(body, str) else body, NOW))


def html(body="", head="", title="Notes", attributes=""):
    head = f"<head><title>{title}</title>{head}</head>"
    return f"<!doctype html><html>{head}<body {attributes}>{body}</body></html>"


def sentences(name, count=3):
    return [
        f"Sighting {n} of the {name} came at dawn, by the reeds, and lasted a minute or so."
        for n in range(count)
    ]


def prose(name):
    return "".join(f"<p>{sentence}</p>" for sentence in sentences(name))


def text(name):
    return "\n".join(sentences(name))


def article(name, *, extra="", head="", day="2024-05-06", attributes=""):
    body = f'<article><h1>{name}</h1><time datetime="{day}"></time><div>{prose(name)}</div>{extra}</article>'
    return html(body, head, f"{name} | Bird Notes", attributes)


def blog_of(pages, home=HOME):
    """`pages` maps a path or an address to its body."""
    return assemble(
        home, [read(path if "://" in path else home + path, body) for path, body in pages.items()]
    )


def post_of(body, path="wren/", home=HOME):
    (post,) = blog_of({path: body}, home).posts
    return post


def themed(theme):
    """A blog with a post for each bird, by title. `theme` takes the bird and a day of the month."""
    blog = blog_of({f"{name.lower()}/": theme(name, day) for day, name in enumerate(BIRDS, 11)})
    return {post.title: post for post in blog.posts}


def rss(items, link=HOME, encoding="utf-8"):
    channel = f"<channel><title>Bird Notes</title><link>{link}</link>{items}</channel>"
    return f'<?xml version="1.0" encoding="{encoding}"?><rss version="2.0">{channel}</rss>'


def item(link, title="Wren", extra=""):
    return f"<item><title>{title}</title><link>{link}</link>{extra}</item>"
