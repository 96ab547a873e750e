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
RESOLVED = [
    "${eval:'${size} // 2 - 1'}",
    "${eval:'[${size} / 4, \"a\" * 2, None]'}",
    "${oc.decode:'[1, 1e-3, yes, null, {k: TRUE}, 0x10]'}",
    "${oc.decode:${oc.env:UNSET_HERE,2.5}}",
    "${oc.decode:null}",
    "${oc.create:{k: ${size}}}",
    "${oc.create:'[1, two]'}",
    "${oc.dict.keys:table}",
    "${oc.dict.values:table}",
    "${oc.deprecated:size}",
]
OmegaConf.register_new_resolver("eval", eval, replace=True)


def contents(draw, name):
    values = [name, None, 1e-5, True, [name], "${root}", "at-${root}", "${oc.select:.x,none}"]
    values += draw.sample(RESOLVED, 4)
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
            header = draw.choice(["", "", "", "# @package _global_\n", "# @package moved.here\n", "# @package __global__\n"])
            folder = draw.choice([root, root, root / "lib"])
            write(draw, folder / group / f"{option}.yaml", defaults, contents(draw, f"{group}/{option}"), header)
    defaults = [entry("a"), entry("b"), {"optional d": "one"}]
    if draw.random() < 0.3:
        defaults[0] = {"a": draw.choice(OPTIONS)}
        defaults.insert(draw.randint(0, 3), draw.choice([{"c@late": "${a}"}, "c/${a}", {"optional d@e": "${a}x"}]))
    own = {"root": draw.choice([5, 1e-5, "r"]), "size": 8, "table": {"k": 1, "l": "${size}"}}
    search_path = {"hydra": {"searchpath": [f"file://{root}/lib"]}}
    write(draw, root / "config.yaml", defaults, {**own, **search_path, **contents(draw, "config")})
    arguments = ["a=two", "b=[two,one]", "~b", "+c@extra=one", "a/sub=two", "root=7", "+new.key=[1,{k:v}]", "table.k={x:1}", r'+re=["\d+"]']
    return draw.sample(arguments, draw.randint(0, 2))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_whatever_hydra_composes_we_compose_alike(run, tmp_path):
    compared = 0
    for seed in range(300):
        root = tmp_path / str(seed)
        overrides = tree(random.Random(seed), root)
        try:
            with initialize_config_dir(str(root), version_base="1.3"):
                config = compose("config", overrides)
            forms = {("--no-resolve",): OmegaConf.to_container(config), (): OmegaConf.to_container(config, resolve=True)}
        except (HydraException, OmegaConfBaseException, ValueError):
            continue
        for flags, expected in forms.items():
            shown = run("hyperconf", "show", root / "config.yaml", "--format=json", *flags, *overrides, check=False)
            assert shown.returncode == 0, f"seed {seed} {overrides}\n{shown.stderr}"
            assert json.dumps(json.loads(shown.stdout)) == json.dumps(expected), f"seed {seed} {overrides}"
        compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    "axes",
    [
        ["lr=1e-3,1e-4", "optimizer=choice(adam,sgd)", "seed=range(3)"],
        ["steps=range(start=900,stop=300,step=-250)", "name='a,b',c", "lr=range(0,1,0.25)", "batch=8"],
        ["steps=int(range(100.5,400,100))", "seed=int(choice(1.9,'2',true))", "lr=float(sort(3,1,2,reverse=true))"],
        ["name=sort(b,a)", "seed=tag(a,b,sort(range(3),reverse=true))", "lr=tag(log,choice(int(1.5),0.5))"],
    ],
)
def test_a_sweep_has_hydras_points_in_hydras_order(run, axes):
    batches = BasicSweeper.split_arguments(OverridesParser.create().parse_overrides(axes), max_batch_size=None)
    swept = [[yaml.safe_load(it.split("=", 1)[1]) for it in point if it != "batch=8"] for point in batches[0]]
    rows = run("train", "-m", "--dry-run", *axes).stdout.splitlines()[1:-1]
    assert [[float(it) if it.startswith("1e") else yaml.safe_load(it) for it in row.split()[1:]] for row in rows] == swept
