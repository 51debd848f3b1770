"""How soon a long blog is wholly searchable, with default settings, when a request brings many posts.

Both blogs are served on loopback. One is generated, with a paged feed. The other is a real WordPress, and
needs Debian's packages wordpress, wordpress-theme-twentytwentyone, mariadb-server, php-cli and php-mysql.
"""

import getpass
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec

from benchmarks import synthetic
from benchmarks.measure import BLOGSPIDER, parser_for
from benchmarks.scratch import scratch_collection
from benchmarks.synthetic_web import feed_of, site_of
from blogspider.engine.process import free_port
from blogspider.errors import BlogspiderError
from blogspider.sample.proxy import serve

WORDPRESS = Path("/usr/share/wordpress")
CONFIGURATION = """<?php
define('DB_NAME', 'blog'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:%s'); define('WP_HOME', '%s'); define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
define('WP_DEFAULT_THEME', 'twentytwentyone'); $table_prefix = 'wp_';
defined('ABSPATH') or define('ABSPATH', __DIR__ . '/'); require ABSPATH . 'wp-settings.php';
"""
INSTALLATION = """<?php
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Generated notes', 'admin', 'admin@blog.example', true);
wp_delete_post(1, true); wp_defer_term_counting(true);
update_option('permalink_structure', '/%year%/%monthnum%/%postname%/'); delete_option('rewrite_rules');
foreach (json_decode(file_get_contents('posts.json')) as $post) {
    wp_insert_post(['post_title' => $post->title, 'post_content' => $post->text, 'post_status' => 'publish',
        'post_date' => substr($post->published, 0, 10), 'tags_input' => $post->tags, 'post_author' => 1]);
}
wp_defer_term_counting(false);
"""
ROUTER = """<?php
file_put_contents(__DIR__ . '/requests.log', $_SERVER['REQUEST_URI'] . "\\n", FILE_APPEND);
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php'; unset($_SERVER['PATH_INFO']);
require __DIR__ . '/index.php';
"""


def until_searchable(home: str, posts: int, proxy: dict[str, str], requests: Callable[[], int]) -> None:
    with (
        scratch_collection() as (store, env),
        subprocess.Popen([*BLOGSPIDER, "run", home], env=env | proxy) as crawl,
    ):
        started, indexed_after = time.monotonic(), None
        try:
            while crawl.poll() is None:
                time.sleep(0.25)
                with suppress(BlogspiderError):
                    if indexed_after is None and store.count("blogs", {"term": {"post_count": posts}}):
                        indexed_after = requests()
                    if store.count("topics", {"term": {"post_count": posts}}):
                        seconds = time.monotonic() - started
                        print(
                            f"{posts} posts: indexed after {indexed_after} requests, "
                            f"and searchable after {seconds:.0f} s and {requests()}."
                        )
                        return
            print(f"The crawl ended with {store.count('posts')} of {posts} posts.")
        finally:
            crawl.kill()


def paged_feed(posts: int) -> None:
    blog, asked = synthetic.Collection(1, posts).blog(0), []
    pages = site_of(blog, feed=f"{blog.url}feed.xml")

    def page_at(url: str) -> str | None:
        asked.append(url)
        if not (found := re.search(r"/feed(?:-(\d+))?\.xml$", url)):
            return pages.get(url)
        start = int(found[1] or 0)
        older = f"{blog.url}feed-{start + 10}.xml" if start + 10 < posts else None
        return feed_of(msgspec.structs.replace(blog, posts=blog.posts[start : start + 10]), older)

    with serve(page_at) as proxy:
        until_searchable(blog.url, posts, proxy, lambda: len(asked))


@contextmanager
def wordpress(posts: int) -> Iterator[tuple[str, Path]]:
    """Its address, and the log of its requests."""
    with ExitStack() as stack:

        def background(*command: str) -> None:
            stack.callback(
                stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)).terminate
            )

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site, socket, address = folder / "site", folder / "socket", f"127.0.0.1:{free_port()}"
        database = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        subprocess.run(["mariadb-install-db", *database], check=True, capture_output=True)
        background(
            "mariadbd",
            *database,
            f"--socket={socket}",
            "--skip-networking",
            "--skip-grant-tables",
            "--innodb-flush-log-at-trx-commit=0",
        )
        subprocess.run(["cp", "-rL", WORDPRESS, site], check=False, capture_output=True)
        (site / "wp-config.php").write_text(CONFIGURATION % (socket, f"http://{address}"))
        (site / "install.php").write_text(INSTALLATION)
        (site / "router.php").write_text(ROUTER)
        (site / "posts.json").write_bytes(msgspec.json.encode(synthetic.Collection(1, posts).blog(0).posts))
        while subprocess.run(
            ["mariadb", "-S", socket, "-e", "create database blog"], capture_output=True
        ).returncode:
            time.sleep(0.5)
        subprocess.run(["php", "install.php"], cwd=site, check=True)
        background("php", "-S", address, "-t", str(site), str(site / "router.php"))
        yield f"http://{address}/", site / "requests.log"


def main() -> None:
    parser_for(__doc__).parse_args()
    print("A paged feed of ten whole posts a page:", flush=True)
    paged_feed(300)
    if not (WORDPRESS.exists() and shutil.which("php") and shutil.which("mariadbd")):
        raise SystemExit("WordPress was skipped: see --help for the packages.")
    print("WordPress:", flush=True)
    with wordpress(500) as (home, log):
        until_searchable(home, 500, {"no_proxy": "127.0.0.1"}, lambda: len(log.read_text().splitlines()))


if __name__ == "__main__":
    main()
