"""Seeded random programs give what CPython gives, or are refused."""

import json
import os
import warnings

from programs import program

PROGRAMS = int(os.environ.get("HYPERCONF_PROGRAMS", "4000"))
BEYOND_US = ["is not supported in a config", "the integer is too large"]


def cpython(source):
    variables = {"print": lambda *_: None}
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(source, variables)  # noqa: S102
    except (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, RuntimeError, SyntaxError, TypeError, ValueError):
        return None
    return variables["result"]


def test_random_programs_agree(run):
    equal, failing, refused, wrong = 0, 0, 0, []
    for source in map(program, range(PROGRAMS)):
        shown = run("hyperconf", "show", "-", "--input-format", "python", "--format", "json", text=source, check=False)
        assert shown.returncode in (0, 2), source + shown.stderr
        # CPython would go on where we have run out of steps or memory.
        if "than the limit" in shown.stderr:
            refused += 1
            continue
        expected, found = cpython(source), json.loads(shown.stdout)["result"] if shown.returncode == 0 else None
        if found == expected:
            equal, failing = equal + (found is not None), failing + (found is None)
        elif found is None and any(words in shown.stderr for words in BEYOND_US):
            refused += 1
        else:
            wrong.append(f"{source}CPython: {expected}\nours: {found}{shown.stderr}")
    print(f"{equal} equal, {failing} fail in both, {refused} refused")
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(sorted(wrong, key=len)[:12])
    assert equal > 0.6 * PROGRAMS
    assert refused < 0.03 * PROGRAMS
