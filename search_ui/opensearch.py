"""The OpenSearch 1.1 description, by which a browser adds the site as a search engine."""

from lxml import etree

from search_ui.markup import add, serialised
from search_ui.publisher import Publisher


def description(base_url: str, publisher: Publisher) -> bytes:
    namespace = "http://a9.com/-/spec/opensearch/1.1/"
    root = etree.Element(etree.QName(namespace, "OpenSearchDescription"), nsmap={None: namespace})
    add(root, "ShortName", publisher.name[:16])  # The standard's limit.
    add(root, "Description", publisher.description or "Which blogs are really about this topic?")
    add(root, "InputEncoding", "UTF-8")
    add(root, "Image", f"{base_url}static/icon.svg", type="image/svg+xml", width="32", height="32")
    add(root, "Url", type="text/html", template=f"{base_url}?q={{searchTerms}}")
    add(
        root,
        "Url",
        type="application/atom+xml",
        template=f"{base_url}api/search?q={{searchTerms}}&format=atom",
    )
    return serialised(root)
