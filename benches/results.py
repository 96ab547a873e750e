"""Python's side of `results.rs`."""

import json
import sys
from pathlib import Path

import yaml
from cost import report


def read(run: Path) -> float:
    config = yaml.load((run / "snapshots/1/config.yaml").read_text(), yaml.CSafeLoader)
    assert json.loads((run / "state.json").read_text())["state"] == "finished"
    last: dict[str, float] = {}
    with (run / "metrics.jsonl").open() as lines:
        for line in lines:
            last.update(json.loads(line)["metrics"])
    return float(config["seed"] + last["loss"])


report(lambda: sum(map(read, Path(sys.argv[2]).iterdir())), lambda total: f"{total:.0f}")
