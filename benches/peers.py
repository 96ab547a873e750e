"""OmegaConf's side of peers.rs. Prints the seconds of one load, and its values."""

import json
import statistics
import sys
import timeit

from omegaconf import OmegaConf


def main(defaults: str, base: str, second: str, *overrides: str) -> None:
    lowest = json.loads(defaults)

    def load() -> object:
        files = [OmegaConf.load(base), OmegaConf.load(second)]
        merged = OmegaConf.merge(lowest, *files, OmegaConf.from_dotlist(list(overrides)))
        return OmegaConf.to_container(merged, resolve=True)

    json.dump([statistics.median(timeit.repeat(load, number=1, repeat=21)), load()], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
