import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

# The first example may compile the kernel, so no deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Before all the tests, compile both kernels while the workers are busy with other things."""
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS and config.option.numprocesses:
        code = "from goodbot.sim.kernel import kernel; kernel(); kernel(has_bodies=True)"
        compiler = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)
        config.add_cleanup(compiler.wait)
        config.add_cleanup(compiler.kill)
