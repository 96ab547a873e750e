"""The candle template trains, resumes and sweeps."""

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def train(template):
    return template("candle")


def losses(run):
    return {int(step): float(loss) for step, loss in map(str.split, (run / "loss.log").read_text().splitlines())}


def test_it_goes_on_from_its_checkpoint(train, tmp_path):
    assert "model/hidden: 8" in train("model.hidden=8", "steps=200").stdout
    resumed = train("model.hidden=8", "steps=300", "--resume")
    assert "step 200" not in resumed.stdout and "steps" in resumed.stderr
    loss = losses(tmp_path / "experiments/wave")
    assert list(loss) == list(range(1, 301))
    assert loss[300] < loss[201] <= loss[200] < loss[1]
    assert loss[201] == pytest.approx(loss[200], rel=0.05)


def test_it_sweeps(train, tmp_path):
    train("-m", "name=lr${lr}", "lr=0,0.05", "--jobs", "2")
    still, trained = (losses(tmp_path / "experiments" / name) for name in ["lr0.0", "lr0.05"])
    assert still[200] == still[1] and trained[200] < trained[1]
