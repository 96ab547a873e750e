"""The Python side of `support/mod.rs`."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def memory(name: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) * 1024


def report(work: Callable[[], T], digest: Callable[[T], str], prepare: Callable[[], object] = object) -> None:
    """What `prepare` makes counts in the memory, but not in the time."""
    before = memory("VmRSS:")
    prepare()
    start, spent = time.perf_counter(), time.thread_time()
    result = work()
    seconds, rise = time.perf_counter() - start, memory("VmHWM:") - before
    print(json.dumps({"seconds": seconds, "cpu_seconds": time.thread_time() - spent, "bytes": rise, "digest": digest(result)}))
