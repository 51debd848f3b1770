"""The sample's blogs, read from their data files."""

import datetime
import tomllib
from importlib.resources import files
from string import Template
from typing import Any

import msgspec
from msgspec.structs import replace


class Theme(msgspec.Struct):
    path: str
    feed: str
    tag: str
    head: str
    post: str


class Entry(msgspec.Struct):
    slug: str
    date: datetime.date
    title: str
    tags: list[str]
    text: str  # A paragraph a line. A link is [words](address), or [words](blog/slug) within the sample.
    category: str = ""


class Site(msgspec.Struct):
    name: str
    title: str
    description: str
    language: str
    theme: Theme
    blogroll: list[str]
    posts: list[Entry]
    copy_of: str | None = None

    @property
    def url(self) -> str:
        return f"http://{self.name}.example/"

    def url_of(self, entry: Entry) -> str:
        fields = {"year": entry.date.year, "month": f"{entry.date:%m}", "slug": entry.slug}
        return self.url + Template(self.theme.path).substitute(fields)


def honest_blogs() -> list[Site]:
    names = sorted(path.name.removesuffix(".toml") for path in (files(__package__) / "blogs").iterdir())
    themes = _read("themes.toml")
    blogs = {name: _read(f"blogs/{name}.toml") for name in names}
    return [
        msgspec.convert(blog | {"name": name, "theme": themes[blog["theme"]]}, Site)
        for name, blog in blogs.items()
    ]


def mirror() -> Site:
    plan = _read("fakes.toml")["mirror"]
    (original,) = (blog for blog in honest_blogs() if blog.name == plan["of"])
    return replace(original, name=plan["name"], posts=original.posts[: plan["posts"]], copy_of=original.name)


def link_farm() -> list[Site]:
    plan = _read("fakes.toml")["farm"]
    theme = Theme(**_read("themes.toml")["hatom"])
    return [
        Site(
            name=name,
            title=name.replace("-", " ").title(),
            description="The best sourdough deals, updated daily",
            language="en",
            theme=theme,
            blogroll=[other for other in plan["names"] if other != name] + plan["decoys"],
            posts=[
                Entry(
                    slug=f"{name}-{product.replace(' ', '-')}",
                    date=datetime.date(2025, 6, day),
                    title=Template(plan["title"]).substitute(product=product),
                    tags=["sourdough", "deals"],
                    text=Template(plan["text"]).substitute(product=product),
                )
                for day, product in enumerate(plan["products"], 1)
            ],
        )
        for name in plan["names"]
    ]


def all_sites() -> list[Site]:
    return [*honest_blogs(), mirror(), *link_farm()]


def _read(path: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / path).read_text("utf-8"))
