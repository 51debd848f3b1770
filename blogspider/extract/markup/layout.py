"""How a browser on a wide screen lays an element out: whether its text shows, and where its words end.

No style sheet is read. This goes by the tag, the inline style, and classes that mean the same everywhere.
"""

import re
from functools import lru_cache

from blogspider.extract.roles import words_of

BLOCK = 1  # It starts and ends a line.
APART = 1 << 1  # It starts and ends a word.
BESIDE = 1 << 2  # It stands beside or above its line, and is read after it.
HIDDEN = 1 << 3  # A script may yet show it, and its links and dates count.
ABSENT = 1 << 4  # Nothing in it is anyone's writing.

GAP = "\x1f"  # Marks the edges of what stands APART. Python counts it as white space.

_TAGS = {
    BLOCK: "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset"
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre"
    " search section summary table td th tr ul",
    APART: "del embed img input label math mi mn mtext q s small strike sup",
    BESIDE: "rt",
    APART | HIDDEN: "audio canvas object video",  # Their text is for browsers that cannot play them.
    ABSENT: "annotation annotation-xml datalist head noscript rp script style template",
    APART | ABSENT: "button iframe select svg textarea",
}
_BY_TAG = {tag: layout for layout, tags in _TAGS.items() for tag in tags.split()}
BLOCK_TAGS = tuple(tag for tag, layout in _BY_TAG.items() if layout & BLOCK)
ABSENT_TAGS = tuple(tag for tag, layout in _BY_TAG.items() if layout & ABSENT)

_PHONE, _DESKTOP = r"(?:mobile|phone|small|xs|sp|print)", r"(?:desktop|tablet|medium|large|lg|pc)"
_BY_NAME = tuple(
    (layout, re.compile(pattern))
    for layout, pattern in (
        (ABSENT, r"linenos?|lnt|line-numbers-rows|rouge-gutter|material-icons"),
        (ABSENT, r"screen-reader-text|sr-only|visually-?hidden|blind|skip-link"),
        (ABSENT, r"headerlink|header-anchor|hash-link"),
        (ABSENT, r"katex-mathml|math-jax-preview|mjx-assistive-math-ml"),  # A formula's second copy.
        (HIDDEN, rf"(?:visible|only|show(?:-on|-for)?)-{_PHONE}(?:-only|-block|-inline)?|{_PHONE}-only"),
        (HIDDEN, rf"(?:\w+-)?(?:hidden|hide)(?:-on|-for)?-(?:desktop|large|lg|pc)|{_DESKTOP}-hid(?:e|den)"),
        (HIDDEN, r"is-hidden(?:-tablet)?|hide(?:-for-medium)?|hidden-(?:sm|md|lg)-up"),
        (APART | BESIDE, r"(?:(?:side|margin)-?note)(?:-content|-text|-body)?|tooltip-?(?:text|content)"),
        (APART, r".*\b(?:(?:foot|side|margin|end)?notes?|noteref|fnref|aside|badge|caption|tooltip)\b.*"),
    )
)
# Bootstrap's and Tailwind's, such as "d-md-none" and "lg:block". Each holds from its width upwards.
_UTILITY = re.compile(
    r"(?:d-)?(?:(sm|md|lg|xl)[:-])?(hidden|none|block|flex|grid|table|inline(?:-block|-flex)?|contents)"
)
_WIDTHS = (None, "sm", "md", "lg", "xl")
_DISPLAYS = {"none": HIDDEN, "hidden": HIDDEN} | dict.fromkeys(("block", "flex", "grid", "table"), APART)
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility|float|position|vertical-align) *: *([a-z-]+)")
_BY_STYLE = {
    ("visibility", "hidden"): APART | HIDDEN,
    ("float", "right"): APART | BESIDE,  # On the left, it is mostly a drop cap.
    ("position", "absolute"): APART,
    ("vertical-align", "super"): APART,
}
_FLOATS = frozenset(("alignleft", "alignright"))
# What a click opens, or scrolling brings in, is there for the reader.
_FOLDED = re.compile(
    r"more|spoiler|fold|collaps|accordion|toggle|\btabs?\b|tab-?(?:pane|content)|transcript|full-?post"
    r"|answer|solution"
)
_SCROLLED_IN = re.compile(r"\bwow\b|animate|fade|reveal")
_NAMED_BY_TITLE = frozenset(("section", "h1", "h2", "h3", "h4", "h5", "h6"))  # Their id is no style's.

_ORDINAL = re.compile(r"st|nd|rd|th|[eè]me|[aeoº]|er|re", re.IGNORECASE)
_UNIT_OR_VARIABLE = re.compile(r"(?<![^\W\d])(?<!['’])(?:[A-Za-zα-ω]|[kcm][mc]|ft)$")
_GAP_BEFORE_WORD = re.compile(rf"(?<![(\[“‘]){GAP}(?=\w)")


def layout_of(tag: str, classes: str, identifier: str, style: str) -> int:
    """The bits above. An element's `hidden` attribute comes as the style "display:none"."""
    layout = _BY_TAG.get(tag, 0)
    if tag in ("html", "body") or not (classes or identifier or style):
        return layout
    names, declared = classes.split(), dict(_DECLARATION.findall(style.lower()))
    for name in names if tag in _NAMED_BY_TITLE else (*names, identifier):
        layout |= _layout_of_name(name)
    if tag == "td" and "gutter" in names:  # Line numbers. On other tags, it is a grid's spacing.
        layout |= ABSENT
    for declaration in declared.items():
        layout |= _BY_STYLE.get(declaration, 0)
    layout |= _DISPLAYS.get(declared.get("display") or _utility_display(names), 0)
    if layout & HIDDEN and _FOLDED.search(words_of(f"{classes} {identifier}")):
        layout &= ~HIDDEN
    if declared.get("visibility") == "hidden" and "display" not in declared and _SCROLLED_IN.search(classes):
        layout &= ~HIDDEN
    if tag == "img" and ("float" in declared or not _FLOATS.isdisjoint(names)):
        return layout & ~(APART | BESIDE)  # The text flows around it, even from the middle of a word.
    return layout & ~(APART | BESIDE) if layout & BLOCK else layout


def continues_word(before: str, raised: str, after: str) -> bool:
    """Whether a raised text is part of the word before it, as in "21st" and "km2", and no footnote's mark."""
    if after.startswith("\N{FRACTION SLASH}"):
        return True
    if before[-1:].isdigit():
        return bool(_ORDINAL.fullmatch(raised))
    return bool(_UNIT_OR_VARIABLE.search(before[-3:]))


def with_spaces(line: str) -> str:
    """A gap is a space before a word, and nothing before punctuation."""
    return _GAP_BEFORE_WORD.sub(" ", line).replace(GAP, "") if GAP in line else line


@lru_cache(maxsize=8192)
def _layout_of_name(name: str) -> int:
    words = words_of(name)
    return next((layout for layout, pattern in _BY_NAME if pattern.fullmatch(words)), 0)


def _utility_display(names: list[str]) -> str:
    utilities = filter(None, map(_UTILITY.fullmatch, names))
    # Alone, "none" is a name like any other, such as WordPress's for an image that is not aligned.
    ranked = [(_WIDTHS.index(found[1]), found[2]) for found in utilities if found[0] != "none"]
    return max(ranked, default=(0, ""))[1]
