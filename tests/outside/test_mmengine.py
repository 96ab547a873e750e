"""Python config files, against mmengine itself."""

import inspect
import json
import subprocess
import sys
import warnings
import zipfile

import pytest
from conftest import WORKSPACE
from mmengine import Config


@pytest.fixture(scope="module")
def mmdet():
    """The configs of the mmdet wheel, which stay out of the repository."""
    folder = WORKSPACE / "target/mmdet"
    if not list(folder.glob("*.whl")):
        subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder, "mmdet==3.3.0"], check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder / "mmdet/.mim/configs"


def theirs(file):
    """As JSON, so that `1` is not `1.0` or `True`, and the order of keys counts. Functions are only helpers."""
    with warnings.catch_warnings(action="ignore"):
        variables = Config.fromfile(file, import_custom_modules=False).to_dict()
    return json.dumps({name: value for name, value in variables.items() if not inspect.isfunction(value)}, default=repr)


def ours(run, file, *arguments):
    shown = run("hyperconf", "show", "--format", "json", file, *arguments, check=False)
    assert shown.returncode in (0, 2), shown.stderr
    return json.dumps(json.loads(shown.stdout)) if shown.returncode == 0 else None


@pytest.mark.slow
def test_every_mmdet_config_is_equal_or_refused(run, mmdet):
    equal, refused, different = [], [], []
    for file in sorted(mmdet.rglob("*.py")):
        found = ours(run, file)
        try:
            expected = theirs(file)
        except (ImportError, KeyError, TypeError, AttributeError, NameError, OSError, ValueError):
            continue
        (refused if found is None else equal if found == expected else different).append(file)
    print(f"{len(equal)} equal, {len(refused)} refused")
    assert different == []
    assert len(equal) + len(refused) == 860
    assert len(equal) >= 0.99 * 860, refused


BASE = """
shared = dict(type='Norm', groups=[1, 2])
model = dict(type='Net', a=shared, b=shared, head=dict(type='Head', loss=dict(weight=1.0)), none=None)
pipeline = [dict(type='Load'), dict(type='Resize', scale=(8, 8))]
loader = dict(dataset=dict(pipeline=pipeline), size=2)
"""
CHILDREN = [
    "model = dict(a=dict(groups=[3]), head=dict(_delete_=True, type='Other'))",
    "model = dict(new=dict(_delete_=True, x=dict(_delete_=False)), none=dict(_delete_=True, y=1), a=dict(_delete_=False))",
    "_base_.model.a.groups.append(3)\n_base_.pipeline[1].scale = (4, 4)\ndel _base_.model.b\n_base_['loader']['size'] *= 2",
    "x = {{_base_.model.head}}\ny = [{{ _base_.loader.size }}, dict(z={{_base_.pipeline}})]\n_base_.loader.size = 5",
    "p = _base_.pipeline\np.insert(1, dict(type='Flip'))\n_base_.loader.dataset.pipeline = p\np.pop()",
    "_base_.model.update(head=dict(loss=dict(kind='l1')), a=3)\nq = _base_.model.pop('nothing')",
    "_base_.model.b = _base_.model.a\n_base_.model.a.k = 1\nmodel = dict(a=dict(j=2))",
    "m = _base_.model.copy()\nm.head.type = 'Shared'\nm.type = 'Own'\nn = dict(**_base_.loader, more=1)",
    "import copy\nm = copy.deepcopy(_base_.model)\nm.head.loss.weight = 2\nks = [k for k, v in _base_.model.items() if v]",
    "d = dict(a=[1])\n_base_.model.extra = d\nd['a'].append(2)\n_base_.model.extra.b = 1\n_base_.model.setdefault('s', []).append(1)",
    "root = '{{$DATA_ROOT:/data}}/x'\nn = {{'$CLASSES:80'}}\nm = {{'$UNSET_HERE:3'}} + 1\nf = f'{{$UNSET_HERE:a}}{n}'",
    "work = './{{fileBasenameNoExtension}}'\nparts = ['{{fileDirname}}', '{{ fileBasename }}', '{{fileExtname}}']",
    "_base_.model.merge(dict(head=dict(_delete_=True, k=1), a=dict(j=2), none=dict(_delete_=True, x=1)))",
    "def twice(x):\n    return x * 2\n_base_.loader.size = twice(_base_.loader.size)",
    "__hidden = 1\n_shown = __hidden\nimport os.path as osp\nfor i in range(2):\n    p = osp.join('a', str(i))",
]


@pytest.mark.parametrize("child", CHILDREN)
def test_inheritance_is_mmengines(run, tmp_path, monkeypatch, child):
    monkeypatch.setenv("DATA_ROOT", "/mnt")
    monkeypatch.setenv("CLASSES", "20")
    (tmp_path / "base.py").write_text(BASE)
    (tmp_path / "other.yaml").write_text("seed: 1\nnote: ${kept}")
    (tmp_path / "child.py").write_text(f"_base_ = ['base.py', 'other.yaml']\n{child}")
    (tmp_path / "grandchild.py").write_text("_base_ = './child.py'\nmodel = dict(head=dict(last=1))")
    for name in ["child.py", "grandchild.py"]:
        assert ours(run, tmp_path / name) == theirs(tmp_path / name)


def test_the_bases_of_a_package_get_its_scope(run, mmdet, tmp_path, monkeypatch):
    package = mmdet.parents[1]
    monkeypatch.setattr("mmengine.config.config.is_installed", lambda _: True)
    monkeypatch.setattr("mmengine.config.config.get_installed_path", lambda _: str(package))
    file = tmp_path / "config.py"
    file.write_text("_base_ = 'mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py'\nmodel = dict(backbone=dict(depth=101))")
    assert '"_scope_": "mmdet"' in theirs(file)
    assert ours(run, file, "--package", f"mmdet={package}") == theirs(file)


LAZY_CHILDREN = [
    "model.head.update(loss=dict(kind=Other))\npipeline[0].type = 'Own'\nmodel.a.groups.append(3)",
    "model.merge(dict(head=dict(_delete_=True, k=Net), b=None))\nloader.update(dataset=dict(more=renamed))",
    "model = dict(_delete_=True, k=helper(2))\nall_of = sum((v for k, v in locals().items() if k.endswith('line')), [])",
]


@pytest.mark.parametrize("child", LAZY_CHILDREN)
def test_read_base_is_mmengines(run, tmp_path, child):
    (tmp_path / "base.py").write_text(f"from nets.small import Net\n{BASE}kind = Net\ndef helper(x):\n    return [x, kind]\n")
    (tmp_path / "a").mkdir()
    imports = "from mmengine.config import read_base\nfrom losses import L1 as Other\nearly = 1\n"
    bases = "with read_base():\n    from ..base import shared as renamed, loader as early\n    from ..base import *\n"
    (tmp_path / "a/child.py").write_text(f"{imports}{bases}{child}\ndel helper")
    assert ours(run, tmp_path / "a/child.py", "--full-import-paths") == theirs(tmp_path / "a/child.py")
