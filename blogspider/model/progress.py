"""How far a running crawl has come. The terminal, `status` and the page all show this record."""

import msgspec

from blogspider.terminal import counted


class Progress(msgspec.Struct, frozen=True, kw_only=True):
    blogs: int = 0  # Taken on so far.
    blogs_searchable: int = 0
    blogs_finished: int = 0
    posts: int = 0
    requests: int = 0
    slowest_operator: str | None = None  # The one whose queue will take longest, such as tistory.com.
    seconds_left: int | None = None  # For the addresses known so far, so it can grow.

    def __str__(self) -> str:
        blogs, posts = counted(self.blogs, "blog"), counted(self.posts, "post")
        line = f"{self.blogs_searchable:,} of {blogs} searchable, {posts}"
        if self.slowest_operator and self.seconds_left:
            line += f"; {duration(self.seconds_left)} left, slowest {self.slowest_operator}"
        return line


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} h"
