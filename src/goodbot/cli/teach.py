"""`goodbot teach`, and `resume` for a lesson."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from goodbot.cli.common import (
    BrainKind,
    Condition,
    Json,
    Out,
    Seed,
    Settings,
    StartFrom,
    TaskName,
    chosen_settings,
    is_run,
    only_json,
    print_json,
)
from goodbot.cli.serving import Host, NoBrowser, Port, progress_bars
from goodbot.errors import InputError, warn

if TYPE_CHECKING:
    from goodbot.lessons.lesson import Lesson

Serial = Annotated[
    str | None, Option(metavar="PORT", help="Teach the real robot on this serial port, or `auto`.")
]

TRAINER_MINUTES = 5.0
ORIGINS = {
    "kept": "the last one kept",
    "best": "the best so far",
    "start": "as it began",
    "untaught": "untaught",
}


def teach(
    task: TaskName,
    learner: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="rehearsal (the default), rank-ga, crbp, tamer, coach, or FILE.py:CLASS.",
        ),
    ] = None,
    brain: BrainKind = None,
    condition: Condition = None,
    seed: Seed = 0,
    settings: Settings = None,
    start: StartFrom = None,
    trainer: Annotated[
        str | None,
        Option(metavar="NAME", help="Let a simulated trainer teach, at full speed with no page."),
    ] = None,
    minutes: Annotated[
        float | None, Option(help=f"How long the trainer teaches. Default: {TRAINER_MINUTES:g}.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Watch the trainer on the page.")] = False,
    serial: Serial = None,
    hide_pose: Annotated[
        bool, Option("--hide-pose", help="Let the learner know only what a real robot could.")
    ] = False,
    host: Host = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Teach a robot in the browser, by pressing Good and Bad."""
    from goodbot.tasks.loading import load_task

    if watch and not trainer:
        raise InputError("--watch shows a simulated trainer at work; name one with --trainer")
    unattended = bool(trainer) and not watch
    if minutes is not None and not (unattended and 0 < minutes < 1e6):
        raise InputError("--minutes takes a number above 0, for a --trainer without --watch")
    _check_page(unattended, host, port)
    changes = chosen_settings(settings, brain)
    if not start and is_run(task):
        warn(f"this is a new, untaught brain; to begin with the one in {task}, add --from {task}")
    from goodbot.lessons.lesson import Lesson

    with ExitStack() as stack:
        body = None
        if serial:
            from goodbot.hardware.tether import connect

            of_robot = {k: v for k, v in changes.items() if k.startswith(("robot", "wiring"))}
            body = stack.enter_context(connect(load_task(task, condition, of_robot), serial))
        with progress_bars() as progress:
            lesson = Lesson(
                task,
                learner,
                seed,
                condition=condition,
                settings=changes,
                start=start,
                trainer=trainer,
                body=body,
                hide_pose=hide_pose,
                progress=progress,
            )
        minutes = (minutes or TRAINER_MINUTES) if unattended else None
        notes = {"minutes": minutes, "serial": serial}
        lesson.header = lesson.header.model_copy(update=notes)
        _conduct(lesson, out, host, port, not no_browser, as_json)


def resume_lesson(
    folder: Path,
    as_json: bool,
    learner: str | None = None,
    host: str | None = None,
    port: int = 0,
    no_browser: bool = False,
    serial: str | None = None,
) -> None:
    """`goodbot resume` for the folder of a lesson."""
    from goodbot.lessons.folder import LessonFolder
    from goodbot.lessons.lesson import Lesson

    stored = LessonFolder(folder)
    _check_page(bool(stored.header.minutes), host, port)
    if serial and not stored.header.real_robot:
        raise InputError(f"{folder}: this robot is simulated; use `teach --serial` with --from")
    with ExitStack() as stack:
        body = None
        if stored.header.real_robot:
            from goodbot.hardware.tether import connect

            place = serial or stored.header.serial
            # A folder from someone else must not choose a network address for us to call.
            place = place if place and (serial or "://" not in place) else "auto"
            body = stack.enter_context(connect(stored.task, place))
        with progress_bars() as progress:
            lesson = Lesson.resume(folder, progress, learner=learner, body=body)
        _conduct(lesson, folder, host, port, not no_browser, as_json)


def _check_page(unattended: bool, host: str | None, port: int) -> None:
    if unattended and (host or port):
        raise InputError(
            "a simulated trainer without --watch has no page; leave out --host and --port"
        )


def _conduct(
    lesson: "Lesson", out: Path | None, host: str | None, port: int, browser: bool, as_json: bool
) -> None:
    """Run a lesson to its end, or until it is stopped, and say what came of it."""
    from goodbot.progress import progress_bar

    with lesson, only_json(as_json):
        if minutes := lesson.header.minutes:
            lesson.save(out)
            end, second = round(60 * minutes / lesson.step_time), round(1 / lesson.step_time) or 1
            with progress_bar("A simulated trainer is teaching") as show:
                while lesson.steps < end:
                    lesson.run(min(second, end - lesson.steps))
                    lesson.mark()
                    show(lesson.steps / end)
        else:
            from goodbot.web import server
            from goodbot.web.classroom import Classroom

            # The folder is made only once the port is ours, so a refusal leaves nothing behind.
            server.serve(Classroom(lesson), host, port, browser, lambda: lesson.save(out))
        folder = lesson.save()
    _sum_up(lesson, folder, as_json)


def _sum_up(lesson: "Lesson", folder: Path, as_json: bool) -> None:
    from goodbot.hardware.export import targets_for
    from goodbot.lessons.summary import summary_of
    from goodbot.reports.lesson import LessonSummary
    from goodbot.runs.run import load_run

    run, summary, belief = load_run(folder), summary_of(lesson), lesson.belief
    rewards, punishments, tricks = summary["rewards"], summary["punishments"], summary["tricks"]
    if as_json:
        print_json(
            {
                "out": folder,
                "converged": run.converged,
                "actions": lesson.steps,
                "seconds": lesson.time,
                "rewards": rewards,
                "punishments": punishments,
                "likes": belief and belief.words,
                "tricks": tricks,
                "evaluation": run.evaluation._asdict(),
            }
        )
        return
    who = " by a simulated trainer" if lesson.trainer else ""
    length = "{}:{:02}".format(*divmod(round(lesson.time), 60))
    print(f"Taught{who} for {length}, with {rewards} rewards and {punishments} punishments.")
    for trick in tricks:
        if trick["name"]:
            about = filter(None, [_learned(trick), ORIGINS[trick["brain"]]])
            print(f"Trick:  {trick['name']}: {'; '.join(about)}")
        elif learned := _learned(trick):
            print(f"Likes:  {learned}")
    for name, chain in lesson.routines.items():
        print(f"Routine: {name}: {', then '.join(chain)}")
    if summary["left_out"]:
        print(LessonSummary.parse(summary, folder).omission)
    origin = "" if lesson.tricks else f" ({ORIGINS[tricks[0]['brain']]})"
    print(f"Brain:  {run.brain_file}{origin}\nWatch:  goodbot play {folder}")
    print(f"Robot:  goodbot export {folder} --to {targets_for(lesson.task)[0].name} --out robot")
    if not lesson.header.minutes:
        print(f"Go on:  goodbot resume {folder}")


def _learned(trick: dict[str, Any]) -> str | None:
    if trick["nothing_fits"]:
        return "nothing that the learner can express fits the presses"
    if trick["route"]:
        return "a route"
    return f"{trick['words']} ({trick['certainty']:.0%} sure)" if trick["words"] else None
