"""Who publishes the collection, as the page, the feeds and the subscription lists say."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Self

import msgspec

from blogspider.config import read_settings
from blogspider.errors import BadInput

_EMAIL = re.compile(r"[^\s@:/]+@[^\s@/]+\.[^\s@/]+")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#@]+(/\S*)?")


class Publisher(msgspec.Struct, frozen=True):
    """BLOGSPIDER_CONTACT, and BLOGSPIDER_SITE_<NAME> for the others."""

    name: Annotated[str, msgspec.Meta(max_length=100)] = "blogspider"
    description: Annotated[str, msgspec.Meta(max_length=500)] = ""
    url: str = ""  # Where visitors find the site. It ends in a slash.
    contact: str = ""  # As a rule an email address or a web address.
    requests: bool = False  # Visitors may suggest a blog, or ask for one to be taken out.

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> Self:
        given = read_settings(cls, "BLOGSPIDER_SITE_", environ)
        if given.url and (not _WEB_ADDRESS.fullmatch(given.url) or re.search("[?#]", given.url)):
            raise BadInput("BLOGSPIDER_SITE_URL takes an address such as https://example.org/blogs/.")
        contact = environ.get("BLOGSPIDER_CONTACT", "").strip().removeprefix("mailto:")
        return msgspec.structs.replace(given, url=given.url and given.url.rstrip("/") + "/", contact=contact)

    @property
    def email(self) -> str | None:
        return self.contact if _EMAIL.fullmatch(self.contact) else None

    @property
    def contact_link(self) -> str | None:
        """None for a contact that can only be shown as text."""
        if _WEB_ADDRESS.fullmatch(self.contact):
            return self.contact
        return self.email and f"mailto:{self.email}"

    @property
    def signature(self) -> str:
        """The name, with a contact that fits no field for an address."""
        return self.name if self.contact_link or not self.contact else f"{self.name} ({self.contact})"
