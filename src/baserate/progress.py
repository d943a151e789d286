"""Progress of long work, on standard error so that results stay clean."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 3.0


@contextmanager
def progress(doing: str, total: int, *, announce: bool = False) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each of `total` steps.

    A terminal gets a bar that vanishes. A log gets a line now and then, and so none for quick work
    unless `announce` is set.
    """
    console = Console(stderr=True)
    if console.is_terminal:
        columns = TextColumn(doing, markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(doing, total=total)
            yield lambda: bar.advance(task)
        return

    began = last_line = time.monotonic()
    done = 0

    def advance() -> None:
        nonlocal done, last_line
        done += 1
        now = time.monotonic()
        if done < total and now - last_line > max(SECONDS_BETWEEN_LINES, (now - began) / 10):
            left = timedelta(seconds=round((now - began) * (total - done) / done))
            print(f"{doing}: {done} of {total}, about {left} left", file=sys.stderr)
            last_line = now

    if announce:
        print(doing, file=sys.stderr)
    yield advance
