"""Completions in a real bash, and what a real terminal is shown."""

import fcntl
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import termios

import pytest


def on_a_terminal(command, typed="", columns=80, **variables):
    """All that `command` writes to a terminal that `typed` is typed into."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, columns, 0, 0))
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "INPUTRC": os.devnull, "HISTFILE": os.devnull, **variables}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, env=environment, start_new_session=True, **streams) as process:
        os.close(theirs)
        shown = b""
        try:
            while select.select([ours], [], [], 30)[0]:
                shown += os.read(ours, 65536)
                # Typed sooner, a tab would not reach the line editor.
                if typed and b"READY>" in shown:
                    os.write(ours, typed.encode())
                    typed = ""
            process.kill()
        except OSError:
            pass  # The program has closed the terminal.
    os.close(ours)
    return shown.decode().replace("\r", "")


def completed(folder, script, line):
    """The arguments that the program gets once the tabs in `line` have done their work."""
    name = line.split()[0]
    stand_in = f'{name}() {{ printf "\\nGOT"; printf "<%s>" "$@"; exit; }}'
    (folder / "rc").write_text(f"{script}\n{stand_in}\ncd {shlex.quote(str(folder))}\nPS1='READY>'\n")
    shown = on_a_terminal(["bash", "--noprofile", "--rcfile", folder / "rc", "-i"], line + "\n")
    return re.findall("<(.*?)>", shown.split("GOT")[-1])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("train model.hid\t64", ["model.hidden=64"]),
        ("train optimizer=s\t optimizer.mom\t0", ["optimizer=sgd", "optimizer.momentum=0"]),
        ("train --print-c\t --preset q\t", ["--print-config", "--preset", "quick"]),
        ("train -c only\t --explain warm\t", ["-c", "only.yaml", "--explain", "warmup_steps"]),
    ],
)
def test_bash_completes_a_program(run, tmp_path, line, expected):
    (tmp_path / "only.yaml").touch()
    assert completed(tmp_path, run("train", "--completions", "bash").stdout, line) == expected


def test_a_name_in_the_script_is_never_code(run, tmp_path):
    option = "it's $(touch ran) `touch ran`"
    (tmp_path / "db").mkdir()
    (tmp_path / "db" / f"{option}.yaml").touch()
    (tmp_path / "config.yaml").write_text("defaults: []")
    script = run("train", "-c", tmp_path / "config.yaml", "--completions", "bash").stdout
    assert completed(tmp_path, script, "train db=i\t") == [f"db={option}"]
    assert not (tmp_path / "ran").exists()


def test_bash_completes_the_command(run, tmp_path):
    script = run("hyperconf", "completions", "bash").stdout
    assert completed(tmp_path, script, "hyperconf sh\t --no-r\t") == ["show", "--no-resolve"]


@pytest.mark.parametrize("arguments", [["train", "lr=fast"], ["hyperconf", "show", "none.yaml"]])
def test_colour_is_for_terminals_that_want_it(programs, arguments):
    command = [programs[arguments[0]], *arguments[1:]]
    assert "\x1b[1;31merror" in on_a_terminal(command)
    plain = on_a_terminal(command, NO_COLOR="1")
    assert plain.startswith("error: ") and "\x1b" not in plain


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_help_fits_the_terminal(programs, columns):
    lines = on_a_terminal([programs["lightning"], "--help"], columns=columns).splitlines()
    assert columns - 15 < max(map(len, lines)) <= columns


def test_bad_input_stops_the_program_before_any_work(run):
    done = run("train", "lr=fast", "stepz=1", check=False)
    assert (done.returncode, done.stdout, done.stderr.count("error:")) == (2, "", 2)
