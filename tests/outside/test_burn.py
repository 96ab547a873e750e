"""The burn template trains, resumes and searches."""

import json

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def train(template):
    return template("burn")


def losses(run):
    lines = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [(line["step"], line["metrics"]["loss"]) for line in lines]


def test_a_resumed_run_equals_an_unbroken_one(train, tmp_path):
    train("lr=0.02", "epochs=30", "--run-name", "whole")
    train("lr=0.02", "epochs=20", "--run-name", "halves")
    resumed = train("--resume", "runs/halves", "epochs=30")
    assert resumed.stdout.count("Starting split 'train'") == 10
    whole = losses(tmp_path / "runs/whole")
    assert losses(tmp_path / "runs/halves") == whole
    assert whole[-1][1] < whole[0][1] / 10


def test_a_search_stops_poor_points(train, tmp_path):
    train("-m", "lr=log_uniform(1e-4,1)", "--minimize", "loss", "--samples", "8", "--prune", "asha", "--sweep-dir", "search")
    epochs = [len(losses(tmp_path / "search" / str(point))) for point in range(8)]
    assert min(epochs) < max(epochs) == 20
