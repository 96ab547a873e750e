"""Checks of the built programs against the real tools that their users have."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

WORKSPACE = Path(__file__).resolve().parents[2]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `.ci/run`, unless it is given `--all`")


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A copy of each binary and example, freshly built. Another build may replace the originals meanwhile."""
    command = ["cargo", "build", "--workspace", "--bins", "--examples", "--message-format=json"]
    build = subprocess.run(command, cwd=WORKSPACE, stdout=subprocess.PIPE, check=True)
    messages = map(json.loads, build.stdout.splitlines())
    folder = tmp_path_factory.mktemp("programs")
    return {it["target"]["name"]: shutil.copy(it["executable"], folder) for it in messages if it.get("executable")}


@pytest.fixture(scope="session")
def run(programs):
    """Runs one of those programs."""

    def run(name, *arguments, text="", check=True):
        command = [programs[name], *map(str, arguments)]
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0 or not check, done.stderr
        return done

    return run


@pytest.fixture
def template(tmp_path):
    """Builds a template that is a crate of its own, and gives a function that runs it."""

    def template(name):
        target = WORKSPACE / "target/frameworks"
        subprocess.run(["cargo", "build", "--quiet", "--target-dir", target], cwd=WORKSPACE / "examples" / name, check=True)
        program = target / f"debug/{name}-template"
        return lambda *arguments: subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True)

    return template
