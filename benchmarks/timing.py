"""What the benchmarks share: clocks, and the yardstick that they are measured against."""

import os
import subprocess
import sys
import time
from pathlib import Path

YARDSTICK = Path(os.environ.get("BASERATE_YARDSTICK", Path(__file__).resolve().parents[2] / "shared" / "speed"))


def best_seconds(work, repeats=5):
    """The shortest wall time of several runs, after one that is not counted."""
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def command(*words, environment=None):
    """Wall seconds and peak megabytes of one run of `baserate` in a new process."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "baserate", *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **(environment or {})},
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"baserate {words} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def yardstick_microseconds():
    """For one learner of EXIT on Experiment 1, one parameter set at a time. NaN if it is not there."""
    if not (YARDSTICK / "exit_yardstick.py").exists():
        print(f"No yardstick in {YARDSTICK}; set BASERATE_YARDSTICK to its folder.")
        return float("nan")
    done = subprocess.run(
        [sys.executable, "-B", "exit_yardstick.py"], cwd=YARDSTICK, capture_output=True, text=True, check=True
    )
    return float(done.stdout.split("one_at_a_time:")[1].split()[0])
