"""The address at which a site's owner can reach whoever runs the crawl."""

import os
import string
import sys
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import quote

from blogspider.config import MAX_CONTACT_LENGTH, Config, home_folder
from blogspider.terminal import say

FILE = "contact.txt"  # In the home. Empty if the user was asked and gave none.
_PLAIN_IN_A_COMMENT = " " + string.punctuation.translate(str.maketrans("", "", "()\\"))


def with_contact(user_agent: str, environ: Mapping[str, str] = os.environ) -> str:
    if not (contact := environ.get("BLOGSPIDER_CONTACT", "").strip()):
        with suppress(OSError):
            contact = (home_folder(environ) / FILE).read_text("utf-8-sig", "replace")
    contact = " ".join(contact.split())[:MAX_CONTACT_LENGTH]
    escaped = quote(contact, _PLAIN_IN_A_COMMENT, errors="replace")
    return f"{user_agent} (contact: {escaped})" if contact else user_agent


def ask_for_contact(config: Config) -> None:
    """Once, and only at a terminal."""
    file = config.home / FILE
    if config.contact or file.exists() or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return
    say("Where can a site's owner reach you about this crawl? Every site that is asked will see it.")
    while True:
        print("A web or email address, or Enter for none: ", end="", file=sys.stderr, flush=True)
        if len(contact := sys.stdin.readline().strip()) <= MAX_CONTACT_LENGTH:
            break
        say(f"That is longer than {MAX_CONTACT_LENGTH} characters.")
    config.home.mkdir(parents=True, exist_ok=True)
    file.write_text(contact + "\n", "utf-8", "replace")
    say(f"To change it, edit {file} or set BLOGSPIDER_CONTACT.")
