"""The template `checked`, built by the real Cargo."""

import os
import shutil
import subprocess

import pytest
from conftest import WORKSPACE


@pytest.fixture
def crate(tmp_path):
    crate = shutil.copytree(WORKSPACE / "examples/checked", tmp_path / "crate")
    manifest = (crate / "Cargo.toml").read_text().replace("../../runtime", str(WORKSPACE / "runtime"))
    (crate / "Cargo.toml").write_text(manifest.replace('"checked"', '"copy_of_checked"'))
    shutil.copy(WORKSPACE / "Cargo.lock", crate)
    return crate


def cargo(crate, *arguments, fails=False):
    env = os.environ | {"CARGO_TARGET_DIR": str(WORKSPACE / "target"), "CARGO_TERM_QUIET": "false"}
    done = subprocess.run(["cargo", *arguments], cwd=crate, env=env, capture_output=True, text=True, check=False)
    assert (done.returncode != 0) == fails, done.stderr
    return done.stdout + done.stderr


def runs_the_script(crate):
    return "build-script-build`" in cargo(crate, "build", "--verbose")


def test_the_build_follows_the_files(crate):
    assert runs_the_script(crate)
    (crate / "notes.txt").write_text("no config")
    assert not runs_the_script(crate)

    added, base = crate / "configs/added.yaml", crate / "base.yaml"
    base.write_text("steps: 777\n")
    added.write_text("_base_: [train.yaml, ../base.yaml]\nstepz: 1\nwarmup_steps: many\n")
    told = cargo(crate, "build", fails=True)
    assert "unknown key `stepz`" in told and "configs/added.yaml:3:15" in told

    added.write_text("_base_: [train.yaml, ../base.yaml]\n")
    assert runs_the_script(crate)
    assert not runs_the_script(crate)
    base.write_text("steps: 7\n")
    assert "broken rule `warmup_steps <= steps`" in cargo(crate, "build", fails=True)

    added.write_text("_base_: train.yaml\nsteps: 888\n")
    assert "steps: 888" in cargo(crate, "run", "--", "data=d", "-c", "app://added.yaml")
    added.unlink()
    assert "does not exist" in cargo(crate, "run", "--", "data=d", "-c", "app://added.yaml", fails=True)


def test_an_edit_reaches_the_binary_without_a_build_script(crate):
    (crate / "build.rs").unlink()
    cargo(crate, "build")
    (crate / "configs/optimizer/standard.yaml").write_text("lr: 0.625\n")
    assert "lr: 0.625" in cargo(crate, "run", "--", "data=d")
