"""`scrapy crawl blogs` and `scrapy crawl feeds`."""
