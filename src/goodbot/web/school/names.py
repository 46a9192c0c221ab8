"""Students' names: how what is typed is kept, and when two names count as one."""

import unicodedata

from goodbot.errors import InputError

MAX_NAME_LENGTH = 24
_BLANKS = dict.fromkeys([0x115F, 0x1160, 0x2800, 0x3164, 0xFFA0], " ")
"""Unicode counts these as letters or signs, but they show nothing."""
_JOINERS = {"\u200c", "\u200d", *map(chr, range(0xE0020, 0xE0080))}
"""Invisible, but part of the spelling in Persian and Sinhala, and of many emoji and flags."""
_ALIKE = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\ufe0e": None, "\ufe0f": None} | dict.fromkeys(_JOINERS)
)
"""A tablet curls an apostrophe and asks for an emoji in color, where a laptop does not."""


def tidy(typed: str) -> str:
    """A name on one line, without the invisible letters that could make it look like another."""
    words = unicodedata.normalize("NFC", typed).translate(_BLANKS).split()
    name = " ".join(filter(None, map(_tidy_word, words)))
    if not plain(name) or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"Type a name of 1 to {MAX_NAME_LENGTH} letters.")
    return name


def _tidy_word(word: str) -> str:
    kept = ""
    for letter in word:
        is_joining = letter in _JOINERS and not kept[-1:].isascii()
        if is_joining or unicodedata.category(letter) not in ("Cc", "Cf"):
            kept += letter
    return kept


def plain(name: str) -> str:
    """What is left of a name without the differences that a class would not notice."""
    return unicodedata.normalize("NFKC", name).translate(_ALIKE).casefold().strip()
