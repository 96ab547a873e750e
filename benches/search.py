"""Optuna's side of `search.rs`. It asks that program for each value, so both search the same functions."""

import sys
import time

import optuna

optuna.logging.set_verbosity(optuna.logging.ERROR)
dimensions, trials, seed = map(int, sys.argv[1:])
study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
for _ in range(trials):
    start = time.perf_counter()
    trial = study.ask()
    point = [trial.suggest_float(f"x{axis}", 0, 1) for axis in range(dimensions)]
    print(time.perf_counter() - start, *point, flush=True)
    study.tell(trial, float(input()))
