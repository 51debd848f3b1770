"""The language of a text. Themes declare their own default, so the script decides where it can."""

import re

SAMPLE_LENGTH = 1500
# Counted as this many Latin letters: a syllable says more, and technical prose is full of English terms.
DENSE_SCRIPT_WEIGHT = 8

_LATIN = re.compile(r"[A-Za-zÀ-ɏ]+")
# The first language of each script is assumed unless the page declares another of them.
_SCRIPTS = (
    (re.compile(r"[가-힣]+"), DENSE_SCRIPT_WEIGHT, ("ko",)),
    (re.compile(r"[ぁ-ヿ]+"), DENSE_SCRIPT_WEIGHT, ("ja",)),
    (re.compile(r"[一-鿿]+"), 2, ("zh", "ja")),
    (re.compile(r"[Ѐ-ӿ]+"), 2, ("ru", "uk", "bg", "sr", "be", "mk", "kk")),
    (re.compile(r"[\u0600-\u06ff]+"), 2, ("ar", "fa", "ur")),
    (re.compile(r"[\u0590-\u05ff]+"), 2, ("he",)),
    (re.compile(r"[Ͱ-Ͽ]+"), 2, ("el",)),
    (re.compile(r"[\u0e00-\u0e7f]+"), 2, ("th",)),
    (re.compile(r"[\u0900-\u097f]+"), 2, ("hi", "mr", "ne")),
)
_NOT_IN_LATIN = {language for _, _, languages in _SCRIPTS for language in languages} | {"kr", "jp", "cn"}
_OTHER_SCRIPT = re.compile(r"[\u0370-\u0e7fぁ-ヿ一-鿿가-힣]+")
_CODE = re.compile(r"^[<$#/@{}]|[{};>]$| = |\w\(|://|\w_\w")
_DECLARED = re.compile(r"([a-z]{2})(?:[-_]|\Z)")
_ENGLISH = re.compile(r" (?:the|and|that|with|this) ")


def prose_of(lines: list[str]) -> str:
    """Without lines that look like code. They mislead only beside prose in another script."""
    text = "\n".join(lines)
    if text.isascii() or not any(map(str.isascii, lines)) or not _OTHER_SCRIPT.search(text):
        return text
    return "\n".join(line for line in lines if not (line.isascii() and _CODE.search(line[:200])))


def language_of(text: str, declared: str = "") -> str | None:
    """An ISO 639-1 code, or None for a text without letters on a page that declares nothing."""
    code = found[1] if (found := _DECLARED.match(declared.lower())) else ""
    sample = text if len(text) <= SAMPLE_LENGTH else _spread(text)
    if not sample.isascii() and (others := "".join(_OTHER_SCRIPT.findall(sample))):
        weight, languages = max((_letters(script, others) * k, names) for script, k, names in _SCRIPTS)
        if weight > _letters(_LATIN, sample):
            return code if code in languages else languages[0]
    if not _LATIN.search(sample):
        return code or None
    if code in ("", "en") or code in _NOT_IN_LATIN:
        return "en"
    return "en" if len(_ENGLISH.findall(sample)) * 150 > len(sample) else code


def _spread(text: str) -> str:
    """Pieces from all over the text, since its opening may be a quotation or code."""
    pieces = 5
    starts = (i * len(text) // pieces for i in range(pieces))
    return " ".join(text[start : start + SAMPLE_LENGTH // pieces] for start in starts)


def _letters(script: re.Pattern[str], sample: str) -> int:
    return sum(map(len, script.findall(sample)))
