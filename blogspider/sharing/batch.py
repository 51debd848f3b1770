"""A whole file, checked and sorted by blog before anything is written."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from blogspider.errors import BadInput, BlogspiderError
from blogspider.extract import may_hold
from blogspider.extract.assembly.outlinks import MAX_BLOG_LINKS
from blogspider.extract.dates import Calendar
from blogspider.model.clock import now_iso
from blogspider.model.records import Blog, Json, Link, Post
from blogspider.model.urls import url_key
from blogspider.sharing import packs
from blogspider.sharing.fields import BadRow, address_in, blog_in, link_in, post_in
from blogspider.sharing.files import read_file
from blogspider.terminal import counted

REMARKS_KEPT = 100
BAD_ROWS_OF_A_WRONG_FILE = 1000  # Before the first good one.
DETAILS = ("title", "description", "language", "feed_url")


class Batch:
    """Posts and links wait in a temporary database, so the rows may come in any order and number."""

    def __init__(self, path: Path, name: str, *, is_download: bool = False) -> None:
        """Raises BadInput unless there is something to import. `name` is what messages call the file."""
        self.name = name
        self.blogs: dict[str, Blog] = {}  # Their details, by key.
        self.is_pack = False
        self.posts = self.repeats = self.bad_rows = self.lost_dates = 0
        self._is_download = is_download
        self._remarks: dict[bool, list[str]] = {True: [], False: []}  # By whether the row is lost.
        self._calendar = Calendar(now_iso())
        self._rows = sqlite3.connect("")
        self._rows.execute("CREATE TABLE rows (blog, kind, key, record, UNIQUE (blog, kind, key))")
        try:
            self._read(path)
            self.posts = self._rows.execute("SELECT count(*) FROM rows WHERE kind = 'post'").fetchone()[0]
        except sqlite3.OperationalError as error:
            raise BlogspiderError(f"Cannot sort {self.name} in the temporary folder: {error}.") from None
        self.repeats -= self.posts
        if not self.posts:
            raise BadInput("\n".join([f"There is no usable post in {self.name}.", *self._remarks[True][:5]]))

    def blog(self, key: str) -> Blog:
        posts = [msgspec.msgpack.decode(record, type=Post) for record in self._records(key, "post")]
        links = [msgspec.msgpack.decode(record, type=Link) for record in self._records(key, "link")]
        return replace(self.blogs[key], posts=posts, links=links[:MAX_BLOG_LINKS])

    def remarks(self) -> list[str]:
        lines = [*self._remarks[True], *self._remarks[False]]
        if self.bad_rows:
            lines.append(f"Skipped {counted(self.bad_rows, 'bad row')}.")
        if self.lost_dates > REMARKS_KEPT:
            lines.append(f"In all, {counted(self.lost_dates, 'date')} could not be used.")
        if self.repeats:
            lines.append(f"{counted(self.repeats, 'row')} gave way to a later one with the same address.")
        return lines

    def close(self) -> None:
        self._rows.close()

    def _read(self, path: Path) -> None:
        for place, (line, fields) in enumerate(read_file(path, self.name)):
            try:
                if isinstance(fields, str):
                    raise BadRow(fields)
                if not place and packs.is_header(fields, self.name):
                    self.is_pack = True
                else:
                    self._add(line, fields)
            except BadRow as why:
                self.bad_rows += 1
                self._remark(line, f"{why}.", is_lost=True)
                if self.bad_rows >= BAD_ROWS_OF_A_WRONG_FILE and not self.blogs:
                    return

    def _add(self, line: int, fields: Json) -> None:
        kind = fields.get("type") if self.is_pack else "post"
        is_strangers = self.is_pack or self._is_download
        blog = blog_in(fields if kind == "blog" else {n: fields.get(n) for n in ("blog_url", "blog_title")})
        if is_strangers and (
            packs.is_private(blog.url) or (kind != "blog" and packs.is_private(address_in(fields, "url")))
        ):
            raise BadRow("it has a private address")
        key = url_key(blog.url)
        if kind == "post":
            post, remark = post_in(fields, blog.url, self._calendar, is_packed=self.is_pack)
            if is_strangers and not may_hold(blog.url, url_key(post.url)):
                raise BadRow("the post lies outside its blog")
            self._keep(key, kind, post.key, post)
            self.repeats += 1
            if remark:
                self.lost_dates += 1
                self._remark(line, remark, is_lost=False)
        elif kind == "link":
            link = link_in(fields)
            self._keep(key, kind, url_key(link.url), link)
        elif kind != "blog":
            raise BadRow("its type is not blog, post or link")
        self.blogs[key] = with_details(self.blogs.get(key, blog), blog)

    def _keep(self, blog_key: str, kind: str, key: str, record: Post | Link) -> None:
        self._rows.execute(
            "REPLACE INTO rows VALUES (?, ?, ?, ?)", (blog_key, kind, key, msgspec.msgpack.encode(record))
        )

    def _records(self, blog_key: str, kind: str) -> Iterator[bytes]:
        query = "SELECT record FROM rows WHERE blog = ? AND kind = ? ORDER BY key"
        return (record for (record,) in self._rows.execute(query, (blog_key, kind)))

    def _remark(self, line: int, text: str, *, is_lost: bool) -> None:
        if len(self._remarks[is_lost]) < REMARKS_KEPT:
            self._remarks[is_lost].append(f"{self.name}, line {line}: {text}")


def with_details(earlier: Blog, later: Blog) -> Blog:
    """What the later one leaves empty stays as it was."""
    return replace(earlier, **{name: value for name in DETAILS if (value := getattr(later, name))})
