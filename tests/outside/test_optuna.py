"""A search's journal, in the real Optuna."""

import json
import math

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage


def load(sweep):
    return optuna.load_study(study_name=None, storage=JournalStorage(JournalFileBackend(str(sweep / "optuna.log"))))


def test_optuna_sees_what_the_folders_hold(run, tmp_path):
    axes = ["x=interval(-5,5)", "y=log_uniform(1e-2,10)", "layers=range(1,7)", "kind=plain,tilted", "kind.tilt=int(interval(1,4))"]
    run(
        "objective", "-m", *axes, "steps=30", "--maximize", "gain", "--samples", 30, "--prune", "asha", "--jobs", 2, "--sweep-dir", tmp_path
    )
    runs = json.loads(run("hyperconf", "runs", tmp_path, "--format", "json").stdout)
    for _ in range(2):
        study = load(tmp_path)
        assert study.direction.name == "MAXIMIZE" and len(study.trials) == 30
        for trial in study.trials:
            ours = runs[trial.user_attrs["point"]]
            gain = float(ours["metrics"].get("gain", "nan"))
            expected = {"finished": "FAIL" if math.isnan(gain) else "COMPLETE", "pruned": "PRUNED", "failed": "FAIL"}[ours["state"]]
            assert trial.state.name == expected
            assert trial.value == (None if math.isnan(gain) else gain)
            assert trial.params == {key.removesuffix(".type"): value for key, value in ours["params"].items()}
            # This checks each value against its distribution.
            optuna.create_study(direction="maximize").add_trial(trial)
        assert {trial.state.name for trial in study.trials} == {"COMPLETE", "PRUNED", "FAIL"}
        assert len(study.best_trial.intermediate_values) == 30

        (tmp_path / "optuna.log").unlink()
        run("objective", "--resume-sweep", tmp_path)
