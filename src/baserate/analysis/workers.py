"""The one executor. Each piece of work is a pure function, so no result depends on who runs it."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from typing import TypeVar

from baserate.errors import check_whole
from baserate.progress import progress

Answer = TypeVar("Answer")


class Workers:
    def __init__(self, jobs: int | None = None) -> None:
        """`jobs` threads, by default one for each core that this process may use."""
        usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = (usable or 1) if jobs is None else check_whole("jobs", jobs, 1, 4096)

    def run(self, doing: str | None, work: Sequence[Callable[[], Answer]]) -> list[Answer]:
        """Do all the work, and return its answers in the order given."""
        threads = ThreadPoolExecutor(self.jobs)
        try:
            with progress(doing, len(work)) if doing else nullcontext(lambda: None) as advance:
                futures = [threads.submit(piece) for piece in work]
                for future in as_completed(futures):
                    future.result()
                    advance()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return [future.result() for future in futures]
