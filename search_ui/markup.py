"""Crawled text and addresses on their way into XML."""

import re

from lxml import etree

# XML 1.0 cannot hold these characters, escaped or not.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE | re.ASCII)


def web_address(url: str | None) -> str | None:
    """`url` if a reader may follow it: http or https only."""
    return url if url and _WEB_ADDRESS.match(url) else None


def add(
    parent: etree._Element, tag: str, text: str | None = None, /, **attributes: str | None
) -> etree._Element:
    """Append an element in its parent's namespace. Attributes that are None are left out."""
    kept = {name: _FORBIDDEN.sub(" ", value) for name, value in attributes.items() if value is not None}
    element = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), kept)
    element.text = text and _FORBIDDEN.sub(" ", text)
    return element


def serialised(root: etree._Element) -> bytes:
    document: bytes = etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    return document
