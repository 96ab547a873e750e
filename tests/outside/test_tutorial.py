"""The tutorial, followed from an empty folder."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from conftest import WORKSPACE

# A block's language and text, and the file that the sentence before it ends with.
BLOCK = re.compile(r"(?:`([\w./]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def apply_diff(file, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != other) for other in "+-")
    assert file.read_text().count(old) == 1, diff
    file.write_text(file.read_text().replace(old, new))


def check_transcript(transcript, folder, environment):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        # A line `...` stands for lines that are left out.
        pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE)))
        assert re.fullmatch(pattern, done.stdout.rstrip("\n") + "\n" * bool(done.stdout)), f"{command}\n{done.stdout}"
        assert (done.returncode != 0) == ("error" in shown), command


def test_each_command_prints_what_the_tutorial_shows(programs, tmp_path):
    environment = os.environ | {
        "CARGO_TARGET_DIR": str(WORKSPACE / "target"),
        "PATH": f"{Path(programs['hyperconf']).parent}{os.pathsep}{os.environ['PATH']}",
        "HYPERCONF": str(WORKSPACE),
    }
    project, blocks = tmp_path / "tour", BLOCK.findall((WORKSPACE / "docs/tutorial.md").read_text())
    for file, language, text in blocks:
        if language == "console":
            check_transcript(text, project, environment)
        elif language == "diff":
            apply_diff(project / file, text)
        elif language != "sh":
            (project / file).parent.mkdir(exist_ok=True)
            (project / file).write_text(text)
        # The command is built already, and `.ci/packaging` checks that it installs.
        elif not text.startswith("cargo install"):
            subprocess.run(["sh", "-ec", text], cwd=tmp_path, env=environment, check=True)
            shutil.copy(WORKSPACE / "Cargo.lock", project)
    assert (project / "search/optuna.log").exists()
