"""What a list of results shows of a blog: the field `shown` of the `topics` index.

It repeats other fields, since one doc value is read in a fraction of the time that they or `_source` take.
"""

import base64
from typing import Self

import msgspec

from blogspider.model.records import Json


class ShownBlog(msgspec.Struct, array_like=True):
    key: str
    url: str
    title: str
    description: str
    feed_url: str | None
    language: str | None
    post_count: int
    last_post: str | None
    partly_read: bool
    unreachable_since: str | None
    cited_by: int
    names: list[str]
    weight: float

    @classmethod
    def of(cls, document: Json) -> Self:
        return cls(*(document[field] for field in cls.__struct_fields__))

    @classmethod
    def unpack(cls, packed: str) -> Self:
        content = base64.b64decode(packed + "==")  # Doc values come back without their padding.
        return msgspec.msgpack.decode(content, type=cls)

    def pack(self) -> str:
        return base64.b64encode(msgspec.msgpack.encode(self)).decode()
