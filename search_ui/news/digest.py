"""A digest. The API and `blogspider news --format json` print it as it is."""

import msgspec

from search_ui.search import FoundPost

DEFAULT_DAYS, MAX_DAYS = 7, 366
DEFAULT_SIZES, MAX_POSTS = {"json": 10, "atom": 50}, 50  # Posts a topic. A feed reader polls seldom.
MAX_TOPICS = 20


class NewPost(FoundPost, kw_only=True):
    """`score` is its nearness: from 2 if its title or tags have the topic, and from 1 if its text does."""

    topic: str | None


class NamedBlog(msgspec.Struct):
    url: str
    title: str


class TopicNews(msgspec.Struct, kw_only=True):
    topic: str | None  # None for the blogs that fall under no other.
    read_as: str | None  # The words that were searched, if they are not those that were typed.
    blogs: int
    new_posts: int  # Listed or not.
    newcomers: list[NamedBlog]  # Blogs that have lately taken up the topic.


class Cited(msgspec.Struct):
    """A page that the new posts of several blogs link to."""

    url: str
    title: str
    blogs: list[NamedBlog]


class Rising(msgspec.Struct):
    """A topic that far more of the blogs named in a title or a tag than their earlier posts would suggest."""

    label: str
    blogs: int


class Feeds(msgspec.Struct, kw_only=True):
    """How far a digest's silence can be believed. The counts are of blogs."""

    blogs: int
    oldest_read: str | None  # Of each blog's last successful check, the earliest
    last_read: str | None  # and the latest.
    due: int  # A refresh would read them now.
    unread: int  # Never checked, or the last check failed.
    undated: int  # No post has a date, so none can be called new.


class Digest(msgspec.Struct, kw_only=True):
    days: int
    feeds: Feeds
    topics: list[TopicNews]
    posts: list[NewPost]  # By topic, the nearest first.
    cited: list[Cited]
    rising: list[Rising]

    def posts_on(self, section: TopicNews) -> list[NewPost]:
        return [post for post in self.posts if post.topic == section.topic]
