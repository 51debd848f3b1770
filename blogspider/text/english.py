"""The term of an English word."""

import re
import threading

import Stemmer

_FUNCTION_WORDS = """
    a about after all also am an and any are as at be because been before being both but by ca can could
    did do does each for from had has have he her here him his how i if in into is it its just me more most
    much my no nor not of on only or other our out over she should so some such than that the their them
    then there these they this those through to too up us very was we were what when where which while who
    why will with wo would you your
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

_BRITISH_ISE = re.compile(r"is(?<=...[cglmnrt]is)(?=(?:e[drs]?|ers|ing|ations?)$)")
_BRITISH_OUR = re.compile(r"our(?<=...our)(?=(?:s|ed|ing)?$)")
_ACRONYMS = re.compile(r"(?!https$)[^aeiouy]{2,}[^aeiouys]s")
_INFLECTION = re.compile(r"(?:.?(?:ed|ing)|[ely]?|i?e?d?|e?ment)s?$")  # Investment is investing.
_KIN_ENDINGS = ("", "at", "io", "is", "er", "le")  # What `stem` keeps of -ation, -ion, -ism, -er and -ler.

_stemmer = Stemmer.Stemmer("english", 0)
_lock = threading.Lock()


def stem(word: str) -> str:
    """`word` without its inflection, in American spelling.

    Snowball also takes off the suffixes that make one topic of another: "animals" and "anime" are both
    "anim" to it, and "fitness" is "fit". Two letters of such a suffix tell them apart, and still leave
    "politics" and "political" as one.
    """
    if _ACRONYMS.fullmatch(word):  # RPGs. Snowball sees no plural in a word with no vowel.
        return word[:-1]
    if len(word) <= 3:  # iOS and AWS are no plurals.
        return word
    word = _BRITISH_OUR.sub("or", _BRITISH_ISE.sub("iz", word))
    root = _root(word)
    if root == word:
        return root
    end = len(root)
    while not word.startswith(root[:end]):  # Snowball respells: "baking" gives "bake".
        end -= 1
    return root if _INFLECTION.match(word, end) else word[: end + 2]


def kin(word: str) -> list[str]:
    """The terms that may name the same pursuit, as ferment and fermentation do, or vegan and veganism.

    They stay apart in the index, since contain and container do not.
    """
    family = [_root(word) + ending for ending in _KIN_ENDINGS]
    own = stem(word)
    return [term for term in family if term != own] if own in family else []


def _root(word: str) -> str:
    with _lock:
        return str(_stemmer.stemWord(word))
