"""`scrapy crawl`, with one clear message and a non-zero exit when the crawl fails."""

import argparse
import sys

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from blogspider.errors import BlogspiderError
from blogspider.launch import check
from blogspider.terminal import printable_lines


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process
        names = process.spider_loader.list()
        if len(args) != 1 or args[0] not in names:
            raise UsageError(f"Name one spider: {' or '.join(sorted(names))}.", print_help=False)
        crawler = process.create_crawler(args[0])
        process.crawl(crawler, **opts.spargs)
        process.start()
        if process.bootstrap_failed:
            self.exitcode = 1
            return
        try:
            check(crawler)
        except BlogspiderError as error:
            print(f"blogspider: {printable_lines(str(error))}", file=sys.stderr)
            self.exitcode = 1
        except KeyboardInterrupt:
            self.exitcode = 130
