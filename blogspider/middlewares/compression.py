"""Content-Encoding. Unlike aiohttp, Scrapy reads a gzip body that has bytes after its end."""

import logging

from scrapy import Request
from scrapy.downloadermiddlewares import httpcompression
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from blogspider.model.problems import FetchFailed

GZIP_MEMBER, MAX_MEMBERS = b"\x1f\x8b\x08", 1000  # Empty ones cost time, and never reach the size limit.
httpcompression.logger.setLevel(logging.ERROR)  # Its warnings would put a site's text on the terminal.


class CompressionMiddleware(httpcompression.HttpCompressionMiddleware):
    """Names what went wrong. An error or a redirect stands even if its body cannot be read."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if "Content-Encoding" not in response.headers:
            return response
        try:
            if response.body.count(GZIP_MEMBER) > MAX_MEMBERS:
                raise ValueError
            decoded = super().process_response(request, response)
        except Exception as error:  # Each decoder has its own.
            if response.status < 300:
                limit = request.meta.get("download_maxsize", self._max_size)
                if isinstance(error, IgnoreRequest):
                    raise FetchFailed("too_large", f"over {limit:,} bytes") from None
                raise FetchFailed("bad_reply", "its body cannot be decompressed") from None
            decoded = response.replace(body=b"")
        decoded.headers.pop("Content-Encoding", None)  # What is left, such as "UTF-8", is none.
        return decoded
