"""PyYAML and tomllib read what we write to the same values."""

import json
import random
import struct
import tomllib

import yaml

PIECES = [
    *["yes", "No", "on", "OFF", "y", "null", "~", "None", "true", "<<", "=", "", " ", "  ", "\n", "\t", "\r"],
    *["0", "1", "7", "0x1F", "0o7", "0b1", "010", "1_0", "1e3", "E", ".", "-", "+", "_", ".inf", ".NaN", "12:30"],
    *["2024-01-05", "T", "10:00:00", "Z", "+01:00", ":", ": ", " #", "#", "- ", "? ", "---", "...", ","],
    *"[]{}&*!|>%@`'\"\\?",
    *["é", "😀", "\x85", "\xa0", "\u2028", "\u2029", "\ufeff", "\ufffe", "\x00", "\x1b", "\x7f", "${a}", "word"],
]
FLOATS = [0.0, -0.0, 1e-7, 1e-4, 1e15, 1e16, 1e22, 5e-324, 1.7976931348623157e308, float("inf"), float("-inf"), float("nan")]


def awkward(seed):
    """Each awkward string as a value, an item and a key; and floats of every size."""
    draw = random.Random(seed)
    strings = PIECES + ["".join(draw.choices(PIECES, k=draw.randint(2, 5))) for _ in range(6000)]
    floats = FLOATS + [struct.unpack("d", draw.randbytes(8))[0] for _ in range(2000)]
    return {
        "values": {f"k{index}": text for index, text in enumerate(strings)},
        "items": [[text, [text]] for text in strings],
        "keys": [{text: {text: 1}} for text in strings],
        "floats": floats,
        "integers": [0, -1, 2**63, 2**64 - 1, -(2**127), 2**128 - 1],
    }


def assert_same(found, expected):
    # By `repr`, so that NaN equals itself, and 1, 1.0 and True do not.
    assert list(found) == list(expected)
    for name, section in expected.items():
        parts = (lambda it: list(it.items())) if isinstance(section, dict) else list
        pairs = zip(parts(found[name]), parts(section), strict=True)
        assert [(a, b) for a, b in pairs if repr(a) != repr(b)] == []


def written(run, data, format):
    # A line break between a dot and a name would be refused as the Windows path `.\name`.
    text = json.dumps(data).replace('".\\n', '".\\u000a')
    return run("hyperconf", "show", "-", "--raw", "--input-format=json", "--format", format, text=text).stdout


def test_pyyaml_reads_our_yaml(run):
    data = awkward(1)
    assert_same(yaml.safe_load(written(run, data, "yaml")), data)


def test_python_reads_our_json_and_toml(run):
    data = awkward(2)
    assert_same(json.loads(written(run, data, "json")), data)
    assert_same(tomllib.loads(written(run, data, "toml")), data)


def test_pyyaml_reads_a_typed_config(run):
    config = yaml.safe_load(run("train", "--print-config", "name=no", "lr=1e-7", "clip=null").stdout)
    assert (config["name"], config["lr"], config["clip"]) == ("no", 1e-7, None)
