"""Seeded random trees compose and resolve as in the real Hydra."""

import json
import random

import pytest
import yaml
from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

GROUPS = ["a", "b", "a/sub", "c"]
OPTIONS = ["one", "two"]
PACKAGES = ["", "", "", "@p", "@p.q", "@_here_", "@_global_", "@_global_.r"]


def contents(draw, name):
    values = [name, None, 1e-5, True, [name], "${root}", "at-${root}", "${oc.select:.x,none}"]
    # No nested map: where a file is included twice, Hydra lets the two copies share one.
    return {draw.choice("xy"): name, "z": draw.choice(values), name.replace("/", "_"): 1}


def write(draw, path, defaults, own, header=""):
    if defaults and draw.random() < 0.5:
        overrides = sum("override" in str(entry) for entry in defaults)
        defaults.insert(draw.randint(0, len(defaults) - overrides), "_self_")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(header + yaml.safe_dump({"defaults": defaults, **own}, sort_keys=False))


def tree(draw, root):
    def entry(group):
        return {group + draw.choice(PACKAGES): draw.choice([*OPTIONS, *OPTIONS, None, OPTIONS])}

    for group in GROUPS:
        for option in OPTIONS:
            choices = {"a": [entry("sub"), entry("/c"), "sub/one"], "b": [entry("/c"), {"override /a": "two"}]}
            defaults = [it for it in choices.get(group, []) if draw.random() < 0.3]
            if option == "two" and draw.random() < 0.3:
                defaults.insert(0, "one")
            header = draw.choice(["", "", "", "# @package _global_\n", "# @package moved.here\n"])
            write(draw, root / group / f"{option}.yaml", defaults, contents(draw, f"{group}/{option}"), header)
    defaults = [entry("a"), entry("b"), {"optional d": "one"}]
    write(draw, root / "config.yaml", defaults, {"root": draw.choice([5, 1e-5, "r"]), **contents(draw, "config")})
    return draw.sample(["a=two", "b=[two,one]", "~b", "+c@extra=one", "a/sub=two", "root=7", "+new.key=[1,{k:v}]"], draw.randint(0, 2))


@pytest.mark.filterwarnings("ignore:.*_self_")
def test_whatever_hydra_composes_we_compose_alike(run, tmp_path):
    compared = 0
    for seed in range(300):
        root = tmp_path / str(seed)
        overrides = tree(random.Random(seed), root)
        try:
            with initialize_config_dir(str(root), version_base="1.3"):
                expected = OmegaConf.to_container(compose("config", overrides), resolve=True)
        except (HydraException, OmegaConfBaseException, ValueError):
            continue
        shown = run("hyperconf", "show", root / "config.yaml", "--format=json", *overrides, check=False)
        assert shown.returncode == 0, f"seed {seed} {overrides}\n{shown.stderr}"
        assert json.dumps(json.loads(shown.stdout)) == json.dumps(expected), f"seed {seed} {overrides}"
        compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    "axes",
    [
        ["lr=1e-3,1e-4", "optimizer=choice(adam,sgd)", "seed=range(3)"],
        ["steps=range(start=900,stop=300,step=-250)", "name='a,b',c", "lr=range(0,1,0.25)", "batch=8"],
    ],
)
def test_a_sweep_has_hydras_points_in_hydras_order(run, axes):
    batches = BasicSweeper.split_arguments(OverridesParser.create().parse_overrides(axes), max_batch_size=None)
    swept = [[yaml.safe_load(it.split("=", 1)[1]) for it in point if it != "batch=8"] for point in batches[0]]
    rows = run("train", "-m", "--dry-run", *axes).stdout.splitlines()[1:-1]
    assert [[float(it) if it.startswith("1e") else yaml.safe_load(it) for it in row.split()[1:]] for row in rows] == swept
