"""Names of people, sites and files: when two are the same, and how to show them safely."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from idspace.errors import IdspaceError, InputError
from idspace.notes import note

# Word processors and phone keyboards put these in place of the plain apostrophe and hyphen.
TYPOGRAPHIC = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'") | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)
# Control characters, those that reorder text, surrogates, and the two code points that XML forbids.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with escapes for the characters that would steer a terminal or break an SVG file."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def clean_name(name: str) -> str:
    """One spelling of a name, whether it comes from a folder on macOS or from a keyboard."""
    cleaned = unicodedata.normalize("NFC", name.strip())
    has_controls = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned)
    if has_controls or not name_key(cleaned):
        raise InputError(f"{name!r} cannot be a name: it is empty, or has control characters")
    return cleaned


def name_key(name: str) -> str:
    """What is left of a name without letter case, kinds of space, and characters that cannot be seen."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return " ".join(visible.translate(TYPOGRAPHIC).split())


def spellings_of(name: str, known: Iterable[str]) -> list[str]:
    """The `known` names that are `name`, in one spelling or another."""
    key = name_key(name)
    return sorted(each for each in known if name_key(each) == key)


def known_spelling(name: str, known: Collection[str]) -> str:
    """`name` as it is spelled among `known`, or itself if it is not among them."""
    name = clean_name(name)
    return name if name in known else _only_spelling(name, spellings_of(name, known))


def one_spelling_each(names: Iterable[str], known: Collection[str] = ()) -> dict[str, str]:
    """Map each of `names` to the spelling that stands for it: the `known` one, or else the plainest."""
    names = set(names)
    chosen = {name: name for name in names if name in known}
    if len(chosen) == len(names):
        return chosen

    spellings: dict[str, list[str]] = {}
    for name in known:
        spellings.setdefault(name_key(name), []).append(name)
    for name in sorted(names - set(chosen), key=lambda name: (not name.isascii(), len(name), name)):
        chosen[name] = _only_spelling(name, spellings.setdefault(name_key(name), [name]))
        if chosen[name] != name:
            note(f"{name!r} is taken to be {chosen[name]!r}")
    return chosen


def _only_spelling(name: str, spellings: list[str]) -> str:
    if len(spellings) > 1:
        raise IdspaceError(f"{name!r} could be {' or '.join(map(repr, spellings))}: spell it as one of them")
    return spellings[0] if spellings else name


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 person" and "1,200 recordings"."""
    plural = "people" if noun == "person" else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
