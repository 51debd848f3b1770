"""Posts that come from a file and not from a crawl, and the pack in which a collection is handed on."""
