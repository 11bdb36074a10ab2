"""Estimators that misbehave on request. Workers import this file, so it needs only NumPy."""

import os
import time
import warnings
from pathlib import Path

import numpy as np


class Probe:
    """Random memberships. ``log`` gets a line for each fit, with its process and parent."""

    def __init__(self, n_clusters=2, random_state=None, power=1, log=None, trouble=None, gate=None):
        self.n_clusters, self.random_state, self.power = n_clusters, random_state, power
        self.log, self.trouble, self.gate = log, trouble, gate

    def fit(self, X):
        if self.log:
            with open(self.log, "a") as file:
                file.write(f"{os.getpid()} {os.getppid()}\n")
        if self.gate is None or Path(self.gate).exists():
            self._misbehave(X)
        rng = np.random.default_rng(self.random_state)
        weights = (rng.random((len(X), self.n_clusters)) + np.abs(X[:, :1])) ** self.power
        self.memberships_ = weights / weights.sum(axis=1, keepdims=True)
        return self

    def _misbehave(self, X):
        match self.trouble:
            case "raise":
                raise RuntimeError("no <b>luck</b>\ntoday")
            case "exit":
                raise SystemExit(3)
            case "die":
                os._exit(1)
            case "spin":  # in C, without ever releasing the interpreter's lock
                sum(range(10**15))
            case "warn":
                warnings.warn("shaky", stacklevel=1)
            case "scribble":
                X[:] = 0
            case "hang":
                while Path(self.gate).exists():
                    time.sleep(0.02)


class Unseeded:
    def fit_predict(self, X):
        return np.random.randint(3, size=len(X))  # noqa: NPY002


class Short:
    def fit_predict(self, X):
        return [0, 1]


class Undecided:
    """Leaves every object in a boundary, where Lower-Rand has no value."""

    def fit_predict(self, X):
        return np.ones((len(X), 2), dtype=int)
