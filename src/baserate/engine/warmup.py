"""The one-time compilation of models, spread over the cores."""

import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np

from baserate.engine import compiler, tasks
from baserate.engine.model import Model
from baserate.engine.runner import Mode, Runner, width_of
from baserate.progress import progress
from baserate.studies.sequences import Sequences

IN_ANOTHER_PROCESS = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from baserate.engine.warmup import load; [load(*work) for work in pickle.load(sys.stdin.buffer)]"
)


def load(model: Model, mode: Mode) -> None:
    """Run one trial, which loads the machine code or else builds it."""
    first = np.zeros(1, np.int32)
    one_trial = Sequences(("A",), ("X",), np.ones((1, 1), bool), first, first, np.array([0, 1]))
    Runner(model, tasks.every_trial(one_trial), mode)(np.array([[*model.defaults.values(), 0.0]]))


def prepare(models: Iterable[Model], mode: Mode, jobs: int) -> None:
    """Compile those of the models that have not been compiled yet."""
    missing = {
        compiler.fingerprint(model): model for model in models if not compiler.is_compiled(model, width_of(model, mode))
    }
    if not missing:
        return
    work = [(model, mode) for model in missing.values()]
    shares = [work[first::jobs] for first in range(min(jobs, len(work)))]
    doing = f"Compiling {', '.join(model.name for model in missing.values())} (needed only once)"
    with progress(doing, len(work), announce=True) as advance, ThreadPoolExecutor(jobs) as threads:
        # numba compiles one function at a time in a process, so other cores need processes of their own.
        helpers = [threads.submit(_fill_cache, share) for share in shares[1:]]
        for share, helper in zip(shares, [None, *helpers], strict=True):
            if helper:
                helper.result()
            for model, _ in share:
                load(model, mode)  # whatever went wrong in a helper goes wrong here too, and is reported
                advance()


def _fill_cache(work: list[tuple[Model, Mode]]) -> None:
    request = cloudpickle.dumps(sys.path) + cloudpickle.dumps(work)
    subprocess.run([sys.executable, "-P", "-c", IN_ANOTHER_PROCESS], input=request, capture_output=True)
