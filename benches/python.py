"""mmengine's side of `python.rs`."""

import sys
from pathlib import Path

from cost import report
from mmengine import Config


def keys(file: str) -> int:
    return len(Config.fromfile(file, import_custom_modules=False))


def loads(file: Path) -> bool:
    try:
        keys(str(file))
    except (ImportError, LookupError, TypeError, OSError):
        return False
    return True


if sys.argv[1] == "list":
    Path(sys.argv[3]).write_text("\n".join(map(str, filter(loads, sorted(Path(sys.argv[2]).rglob("*.py"))))))
else:
    files = Path(sys.argv[2]).read_text().splitlines()
    report(lambda: sum(map(keys, files)), str)
