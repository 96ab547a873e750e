"""The JSON Schema, under the real check-jsonschema, judges files as the program does."""

import subprocess
import sys

import pytest
from conftest import WORKSPACE

GOOD = [
    "{}",
    "model:\n  # hidden: 64\n",
    "lr: 1e-4\nsteps: 2_000\nclip: null\nname: 1.10",
    "optimizer: SGD\nmodel: {activation: ReLU}",
    "optimizer: {beta1: 0.5}",
    "optimizer: {type: sgd, momentum: 0}",
    "_base_: [base.yaml]\nlr: ???\nheld_out: ${lr}\nwarmup_steps: ${steps}",
    "model.hidden: 8",
    "dataset: {type: table, path: a.csv, fill: mean}",
]
BAD = [
    "model: {hiden: 64}",
    "learning_rate: 0.1",
    "lr: fast",
    "lr: 11",
    "steps: 1.5",
    "seed: -1",
    "optimizer: adan",
    "optimizer: {type: sgd, beta1: 0.5}",
    "optimizer: {type: sgd, momentum: 1}",
    "model: {activation: gelu}",
    "model: [1]",
    "dataset: {type: table, lable: y}",
]


def check(*arguments):
    command = [sys.executable, "-m", "check_jsonschema", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def schema_of(run, example, folder):
    path = folder / f"{example}.json"
    path.write_text(run(example, "--schema").stdout)
    return path


@pytest.mark.parametrize("example", ["train", "lightning"])
def test_the_schema_is_one(run, tmp_path, example):
    checked = check("--check-metaschema", schema_of(run, example, tmp_path))
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("text", GOOD + BAD)
def test_the_schema_and_the_program_agree(run, tmp_path, text):
    (tmp_path / "base.yaml").write_text("lr: 0.5")
    file = tmp_path / "config.yaml"
    file.write_text(text)
    checked = check("--schemafile", schema_of(run, "train", tmp_path), file)
    loaded = run("train", "--check", "-c", file, check=False)
    assert (checked.returncode, loaded.returncode) == ((0, 0) if text in GOOD else (1, 2)), checked.stdout + loaded.stderr


def test_the_template_and_the_sample_are_good(run, tmp_path):
    template = tmp_path / "template.yaml"
    template.write_text(run("train", "--template").stdout)
    checked = check("--schemafile", schema_of(run, "train", tmp_path), template, WORKSPACE / "examples/train/wide.yaml")
    assert checked.returncode == 0, checked.stdout
