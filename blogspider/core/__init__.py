"""What the crawler, the rank jobs and search share. Nothing here imports Scrapy."""
