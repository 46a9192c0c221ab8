"""`goodbot train`, `resume` and `evaluate`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from goodbot.cli.common import (
    BrainKind,
    Condition,
    Device,
    Folder,
    Json,
    LearnerName,
    Out,
    RewardName,
    SavedBrain,
    Scheduler,
    Seed,
    Settings,
    StartFrom,
    TaskName,
    TaskSettings,
    Threads,
    chosen_settings,
    folder_of,
    is_run,
    only_json,
    print_json,
    print_table,
    task_of_brain,
)
from goodbot.cli.reproduce import resume_study
from goodbot.cli.serving import Host, NoBrowser, Port
from goodbot.cli.sweep import resume_sweep
from goodbot.cli.teach import Serial, resume_lesson
from goodbot.errors import InputError, warn

if TYPE_CHECKING:
    from goodbot.analysis.figures import Evaluation
    from goodbot.brains import Brain
    from goodbot.judges.python import Reward
    from goodbot.runs.run import Run
    from goodbot.tasks import Task
    from goodbot.tasks.evaluation import Published


def train(
    task: TaskName,
    learner: LearnerName = None,
    brain: BrainKind = None,
    condition: Condition = None,
    seed: Seed = 0,
    settings: Settings = None,
    reward: RewardName = None,
    start: StartFrom = None,
    threads: Threads = None,
    device: Device = "cpu",
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Train a brain, measure it, and write a report."""
    from goodbot import training
    from goodbot.runs.folder import NEW_FOLDER

    with only_json(as_json):
        run = training.train(
            task,
            learner,
            seed,
            condition=condition,
            settings=chosen_settings(settings, brain),
            reward=reward,
            start=start,
            threads=threads,
            device=device,
            out=out or NEW_FOLDER,
            progress=True,
        )
    _finish(run, as_json)


def resume(
    folder: Folder,
    learner: LearnerName = None,
    reward: RewardName = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    serial: Serial = None,
    host: Host = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
    as_json: Json = False,
) -> None:
    """Carry on with a stopped run, lesson, study or sweep."""
    from goodbot.runs.folder import RunFolder

    resumers: dict[str, tuple[Callable[..., None], tuple[str, ...]]] = {
        "training": (_resume_training, ("learner", "reward", "threads")),
        "study": (resume_study, ("threads",)),
        "sweep": (resume_sweep, ("learner", "reward", "threads", "scheduler")),
        "lesson": (resume_lesson, ("learner", "serial", "host", "port", "no_browser")),
    }
    kind = str(RunFolder(folder).details().get("kind"))
    if kind not in resumers:
        raise InputError(
            f"{folder}: this is the folder of a {kind:.60}; only a training, a lesson, a study or a"
            " sweep can be resumed"
        )
    options = {"learner": learner, "reward": reward, "threads": threads, "scheduler": scheduler}
    page = {"serial": serial, "host": host, "port": port, "no_browser": no_browser}
    given, (carry_on, taken) = options | page, resumers[kind]
    for name, value in given.items():
        if value and name not in taken:
            flag = name.replace("_", "-")
            raise InputError(f"{folder}: a {kind} folder has no use for --{flag}; leave it out")
    carry_on(folder, as_json=as_json, **{name: given[name] for name in taken})


def _resume_training(folder: Path, as_json: bool, **options: Any) -> None:
    from goodbot.training import resume

    with only_json(as_json):
        run = resume(folder, progress=True, **options)
    _finish(run, as_json)


def evaluate(
    source: SavedBrain,
    task: Annotated[str | None, Option(metavar="TASK", help="Measure it in another task.")] = None,
    condition: Condition = None,
    settings: TaskSettings = None,
    reward: RewardName = None,
    cue: Annotated[
        str | None, Option(metavar="NAME", help="The trick or routine to measure, of several.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure a saved brain on fresh starts."""
    from goodbot.analysis.evaluation import evaluate
    from goodbot.analysis.figures import score_text
    from goodbot.brains import Tricks, load_brain
    from goodbot.runs.folder import RunFolder
    from goodbot.runs.run import taught_by_person

    changes, folder = chosen_settings(settings, None), folder_of(source)
    loaded, brain = _task_to_measure_in(source, task, condition, changes), load_brain(source)
    _check_changes(loaded, brain, changes)
    if cue is not None:
        brain = brain.cued(cue)
    elif isinstance(brain, Tricks) and len(brain.cue_names) > 1:
        warn(f"this measures only {brain.cue!r}; choose another trick or a routine with --cue")
    header = RunFolder(folder).details() if is_run(folder) else {}
    if header.get("kind") == "training" and not (folder / "result.json").exists():
        warn(f"{folder} has not finished, so this is its best brain so far")
    judge = reward if reward or task else _own_reward(folder, header.get("reward"))
    is_asked = task or reward or any(key.startswith("rules") for key in changes)
    if as_json:
        # Scripts compare simulated trainers' lessons by the rules, whatever their aim.
        is_scored = is_asked or not taught_by_person(header)
    else:
        is_scored = is_asked or header.get("kind") != "lesson" or header.get("trainer") == "rules"
    with only_json(as_json):
        result = evaluate(loaded, brain, seed, judge, robustness=bool(is_scored))
    result = result if is_scored else result.without_scores()
    if as_json:
        print_json(result._asdict())
        return
    named = reward or (header["reward"] if judge else "the task's rules")
    print("What the robot does:" if result.score is None else f"Measured by {named}:")
    _print_evaluation(result, None)
    if result.robustness:
        scores = [[words, score_text(score)] for words, score in result.robustness.items()]
        print_table(["If the robot had", "Score"], scores)
    if loaded.rules and not is_scored:
        print(f"To score it by the task's rules, which it was not taught, add --task {folder}")


def _own_reward(folder: Path, name: str | None) -> "Reward | None":
    """The reward that a run was trained on, if it had one. Python has to be named again."""
    from goodbot.judges import stored_reward

    reward = stored_reward(folder) if name else None
    if name and not reward:
        raise InputError(
            f"{folder}: this brain was trained on its own reward; add --reward {name}, or"
            f" --task {folder} to measure it by the task's rules"
        )
    return reward


def _task_to_measure_in(
    source: Path, task: str | None, condition: str | None, changes: dict[str, Any]
) -> "Task":
    from goodbot.runs.folder import RunFolder
    from goodbot.tasks.changes import dotted_keys
    from goodbot.tasks.generated_mazes import unseen_mazes

    tables = {key.partition(".")[0] for key in changes}
    for table in tables & {"learner", "learners", "conditions", "published", "self_play"}:
        raise InputError(f"--set {table}: this has no effect on an evaluation; leave it out")
    names_its_own = any(key.startswith("evaluation.arena") for key in dotted_keys(changes))
    if not tables & {"arena", "arenas"} or names_its_own:
        return task_of_brain(source, task, condition, changes)
    # Whoever changes the room means to measure in it, but not in the very mazes of training.
    loaded = task_of_brain(source, task, condition, changes | {"evaluation.arena": None})
    folder = folder_of(source)
    trained_in = RunFolder(folder).task().arenas if is_run(folder) else []
    unseen = unseen_mazes(loaded.model_dump(exclude_unset=True), trained_in)
    return loaded.changed({"evaluation.arena": unseen}) if unseen else loaded


def _check_changes(task: "Task", brain: "Brain", changes: dict[str, Any]) -> None:
    from goodbot.analysis.evaluation import check_evaluation
    from goodbot.brains.fitting import brain_for, check_settings, check_shape
    from goodbot.tasks.changes import dotted_keys

    changed, brain = dotted_keys(changes), brain_for(task, brain)
    if any(key.startswith(("brain.", "robot.")) and key != "brain.muted" for key in changed):
        check_shape(task, brain, changed)
        check_settings(task, changed)
    check_evaluation(task, brain, changed)


def _finish(run: "Run", as_json: bool) -> None:
    from goodbot.analysis.starts import describe_starts

    assert run.out
    with only_json(as_json):
        result = run.evaluation
    if as_json:
        facts = {key: getattr(run, key) for key in ("out", "converged", "actions", "seconds")}
        print_json({**facts, "evaluation": result._asdict()})
        return
    outcomes = {True: "Met the criterion", False: "Gave up on the criterion", None: "Trained"}
    print(f"{outcomes[run.converged]} after {run.actions:,} actions, in {run.seconds:.2f} s.")
    print(f"Measured by {run.judge}, {describe_starts(run.task, run.brain)}:")
    _print_evaluation(result, run.published)
    print(f"Brain:  {run.brain_file}\nReport: {run.out / 'report.html'}")


def _print_evaluation(result: "Evaluation", paper: "Published | None") -> None:
    header, rows = ["Measure", "This brain"], result.rows()
    if paper:
        cells = [[row.label, row.text, getattr(paper, row.key, "")] for row in rows]
        print_table([*header, "The paper's mean"], cells)
    else:
        print_table(header, [[row.label, row.text] for row in rows])
    if result.verdict:
        print(result.verdict)
