"""index.html, with the publisher's name and contact in it."""

from html import escape
from pathlib import Path
from string import Template

from search_ui.publisher import Publisher

STATIC = Path(__file__).parent.parent / "static"


def front_page(publisher: Publisher) -> str:
    contact, link = escape(publisher.contact), publisher.contact_link
    return Template((STATIC / "index.html").read_text("utf-8")).substitute(
        name=escape(publisher.name),
        description=escape(publisher.description),
        contact=f'<a href="{escape(link)}">{contact}</a>' if link else contact and f"<span>{contact}</span>",
        unless_requests="" if publisher.requests else "hidden",
    )
