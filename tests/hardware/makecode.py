"""Exported projects in MakeCode's own compiler and runtime, with no internet. See makecode.js."""

import atexit
import functools
import json
import shutil
import subprocess
from pathlib import Path

from helpers import require

PACKAGES = Path.home() / ".cache" / "goodbot-tools" / "makecode" / "node_modules"
VARIANTS = {"microbit-v1": "mbdal", "microbit": "mbcodal"}


@functools.cache
def compiler():
    """One process for all the tests, since it takes seconds to start."""
    require(shutil.which("node") and (PACKAGES / "pxt-microbit").is_dir(), "MakeCode's compiler")
    command = ["node", Path(__file__).with_suffix(".js"), PACKAGES]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def ask(folder, **request):
    [file] = folder.glob("*.mkcd")
    print(json.dumps({"file": str(file), **request}), file=compiler().stdin, flush=True)
    answer = json.loads(compiler().stdout.readline())
    assert "error" not in answer, answer["error"]
    return answer


def compile_project(folder, board, **replace):
    """The .hex for a board. `replace` has other content for some files."""
    return ask(folder, variant=VARIANTS[board], replace=replace)["hex"]


def run_project(folder, until, inputs=None, presses=(), changes=()):
    """[milliseconds, output, value] of each write so far.

    A press is (milliseconds, button), and a change is (milliseconds, new inputs).
    """
    return ask(folder, until=until, inputs=inputs or {}, presses=presses, changes=changes)["log"]
