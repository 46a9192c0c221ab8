"""The tables and verdicts of the lessons study."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import mean, median
from typing import Any, NamedTuple, Self

from goodbot.analysis.statistics import (
    Interval,
    Verdict,
    mean_interval,
    percent_interval,
    verdict,
)
from goodbot.reports.page import Page, flattened
from goodbot.studies.exams import PASS, STARTS, reference_share
from goodbot.studies.lesson_cases import Case

SURE = 0.9
RETENTION = "rare praise", "silence", "test drags"


class Mark(NamedTuple):
    """A lesson at one minute."""

    share: float
    certainty: float
    belief: str | None


class Result(NamedTuple):
    """One finished lesson."""

    variant: str
    case: Case
    marks: Mapping[int, Mark]
    """By minute."""
    presses: int
    afterward: Sequence[float] = ()
    """The figures of what followed the lesson, as its variant gives them."""
    old_share: float | None = None
    """The share of the first trick, a minute after a change of mind."""

    @classmethod
    def of(cls, variant: str, case: Case, found: Mapping[str, Any]) -> Self:
        """From what `run_trial` returned."""
        marks = {int(minute): Mark(**mark) for minute, mark in found["marks"].items()}
        afterward = found.get("afterward", ())
        return cls(variant, case, marks, found["presses"], afterward, found.get("old_share"))

    @property
    def last(self) -> Mark:
        """The mark at the end of the lesson."""
        return self.marks[max(self.marks)]


def report(page: Page, part: str, results: Sequence[Result]) -> dict[str, Any]:
    """Fill the page, and return the figures for `--json`."""
    page.summary = (
        f"The {part} cases. Every figure comes from simulated trainers, never from people. A lesson"
        f" passes if its brain then does the trick for {PASS:.0%} of the second half of a minute,"
        f" over {STARTS} fresh starts, within the boundaries that its trainer draws. A median is of"
        " that share over the share of a brain that cma trained on the true goal. A lesson is sure"
        f" at a certainty of {SURE:.0%}. Variants that are not named for a learner are rehearsal."
    )
    page.section("Claims")
    page.verdicts(verdicts(results))
    page.section("Pass rates")
    tables = {
        "groups": _rows(results, lambda case: {"group": part}),
        "kinds": _rows(results, lambda case: {"kind": case.kind}),
        "tricks": _rows(results, lambda case: {"lesson": case.trick}),
    }
    captions = "All lessons.", "By kind of trainer.", "By trick."
    for rows, caption in zip(tables.values(), captions, strict=True):
        brief = [{k: v for k, v in row.items() if not k.startswith("median")} for row in rows]
        page.table(brief, caption, headline=True)
    tables["calibration"] = list(_calibration(results))
    page.table(tables["calibration"], "Passes among the lessons that were sure.", headline=True)
    if afterward := list(_afterward(results)):
        tables["afterward"] = afterward
        page.table(afterward, "What became of the tricks that had passed.", headline=True)
    if changes := list(_changes(results)):
        tables["changes"] = changes
        page.table(changes, "After a change of mind from a trick that had passed.", headline=True)
    page.section("Cell by cell")
    tables["cells"] = _rows(
        results, lambda case: {"lesson": case.trick, "kind": case.kind, "room": case.room}
    )
    page.table(tables["cells"], name="cells")
    page.table(_beliefs(results), "What the learner most often says it has learned, at the end.")
    return {name: [flattened(row) for row in rows] for name, rows in tables.items()}


def verdicts(results: Sequence[Result]) -> Iterator[Verdict]:
    """Each claim that these lessons bear on."""
    variants = _grouped(results, lambda result: result.variant)
    if main := variants.get("rehearsal"):
        for minute, least in ((1, 90), (3, 80), (5, 90)):
            if minute in main[0].marks:
                claim = f"{least}% of lessons pass at minute {minute}"
                yield verdict(claim, _passed(main, minute), above=least)
        if 5 in main[0].marks:
            kinds = _grouped(main, lambda result: result.case.kind)
            worst = min(kinds, key=lambda kind: _passed(kinds[kind], 5).mean)
            claim = f"No kind of trainer is under 70% at minute 5 (the lowest is {worst})"
            yield verdict(claim, _passed(kinds[worst], 5), above=70)
        marks = [mark for result in main for mark in result.marks.values()]
        if sure := [mark.share >= PASS for mark in marks if mark.certainty >= SURE]:
            yield verdict("90% of lessons pass when it is sure", percent_interval(sure), above=90)
    for name in RETENTION:
        if learned := _learned(variants.get(name, [])):
            lost = sum(min(result.afterward) < PASS for result in learned)
            claim = f"Ten minutes of {name} never lose a trick"
            yield Verdict(
                claim, "does not hold" if lost else "holds", f"{lost} of {len(learned)} were lost"
            )
    if learned := _learned(variants.get("change of mind", [])):
        followed = percent_interval(result.afterward[0] >= PASS for result in learned)
        yield verdict("80% of changes of mind are followed within a minute", followed, above=80)
    if kept := [part for result in variants.get("four tricks", []) for part in result.afterward]:
        claim = "After four tricks, each keeps 90% of its score"
        least_kept = f"the least of {len(kept)} kept {min(kept):.0%}"
        yield Verdict(claim, "holds" if min(kept) >= 0.9 else "does not hold", least_kept)
    if routines := variants.get("routine"):
        completed = mean_interval(100 * result.afterward[0] for result in routines)
        claim = "A routine of three, taught in nine minutes, completes from 80% of starts"
        yield verdict(claim, completed, above=80)
    if silent := variants.get("no presses"):
        passed = percent_interval(result.last.share >= PASS for result in silent)
        yield verdict("With no presses, at most 10% of lessons pass", passed, below=10)


def _rows(
    results: Sequence[Result], label: Callable[[Case], dict[str, str]]
) -> list[dict[str, Any]]:
    """A row for each variant and label."""
    rows = []
    for group in _grouped(results, lambda r: (r.variant, *label(r.case).values())).values():
        first = group[0]
        row: dict[str, Any] = {"learner": first.variant, **label(first.case), "trials": len(group)}
        row["mean_presses"] = float(mean(result.presses for result in group))
        row |= {f"percent_passed_{m}_min": _passed(group, m).mean for m in first.marks}
        for minute in first.marks:
            scores = [
                r.marks[minute].share / reference_share(r.case.trick, r.case.room) for r in group
            ]
            row[f"median_{minute}_min"] = round(median(scores), 2)
        rows.append(row)
    return rows


def _calibration(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    for variant, group in _grouped(results, lambda result: result.variant).items():
        for minute in group[0].marks:
            sure = [result for result in group if result.marks[minute].certainty >= SURE]
            passed = _passed(sure, minute).mean if sure else None
            yield {
                "learner": variant,
                "minute": minute,
                "sure": len(sure),
                "percent_passed": passed,
            }


def _afterward(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    followed = _learned(result for result in results if result.variant in RETENTION)
    for variant, group in _grouped(followed, lambda result: result.variant).items():
        shares = {
            "percent_passed_1_min_later": [result.afterward[0] for result in group],
            "percent_passed_at_the_end": [result.afterward[-1] for result in group],
            "percent_passed_throughout": [min(result.afterward) for result in group],
        }
        percents = {key: 100 * mean(s >= PASS for s in each) for key, each in shares.items()}
        yield {"learner": variant, "trials": len(group), **percents}


def _changes(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    olds = [result.old_share for result in _learned(results) if result.old_share is not None]
    news = [result.afterward for result in _learned(results) if result.old_share is not None]
    if olds:
        yield {
            "trials": len(olds),
            "percent_old_given_up_1_min": 100 * mean(old < PASS for old in olds),
            **{
                f"percent_new_passed_{minute}_min": 100 * mean(new >= PASS for new in shares)
                for minute, shares in enumerate(zip(*news, strict=True), 1)
            },
        }


def _beliefs(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    groups = _grouped(results, lambda r: (r.variant, r.case.trick, r.case.room))
    for (variant, trick, room), group in groups.items():
        [(words, runs)] = Counter(result.last.belief for result in group).most_common(1)
        if words:
            yield {"learner": variant, "lesson": trick, "room": room, "says": words, "runs": runs}


def _grouped(results: Iterable[Result], key: Callable[[Result], Any]) -> dict[Any, list[Result]]:
    groups: dict[Any, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def _learned(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.last.share >= PASS]


def _passed(results: Iterable[Result], minute: int) -> Interval:
    return percent_interval(result.marks[minute].share >= PASS for result in results)
