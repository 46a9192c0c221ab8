"""The errors that users are meant to see."""

import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """Something the user gave is wrong. The message names the place and the fix."""

    @property
    def cause(self) -> str:
        """The message without its advice, which follows a semicolon."""
        return str(self).partition(";")[0]


class BodyFault(InputError):
    """A real robot cannot be reached. The message names the fault and what to try."""


class InputWarning(UserWarning):
    """What the user gave works, but probably not as they expect."""


def warn(message: str) -> None:
    """Tell the user of something that works, but probably not as they expect."""
    warnings.warn(message, InputWarning, stacklevel=2)


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """The message for a wrong name: the valid ones, and the one that it is a slip for, if any."""
    valid = list(choices)
    if not valid:
        return f"unknown {what} {name!r:.100}; there are none to choose from"
    listed = ", ".join(valid[:40]) + (", ..." if len(valid) > 40 else "")
    meant = near_miss(str(name), valid)
    hint = f"did you mean {meant!r}? Choices" if meant else "the choices are"
    return f"unknown {what} {name!r:.100}; {hint}: {listed}"


def near_miss(typed: str, choices: Iterable[str]) -> str | None:
    """The choice that `typed` is a misspelling, a shortening or a reordering of, if any."""
    word = _plain(typed[:100])
    slips = {choice: _slips(word, _plain(choice)) for choice in choices}
    for choice in sorted(slips, key=slips.__getitem__):
        meant = _plain(choice)
        # Short words are all alike: "sin" is one letter from "min". People get the first right.
        allowed = len(word) // 4 or int(len(word) == 3 and word[0] == meant[:1])
        shortened = len(word) >= 4 and meant.startswith(word)
        reordered = sorted(word.split("_")) == sorted(meant.split("_"))
        if slips[choice] <= min(allowed, 2) or shortened or reordered:
            return choice
    return None


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _slips(typed: str, meant: str) -> int:
    """The Damerau-Levenshtein distance: letters added, dropped, changed or swapped."""
    earlier, last = list[int](), list(range(len(meant) + 1))
    for i, letter in enumerate(typed):
        row = [i + 1]
        for j, wanted in enumerate(meant):
            row.append(min(last[j + 1] + 1, row[j] + 1, last[j] + (letter != wanted)))
            if i and j and (letter, typed[i - 1]) == (meant[j - 1], wanted):
                row[-1] = min(row[-1], earlier[j - 1] + 1)
        earlier, last = last, row
    return last[-1]
