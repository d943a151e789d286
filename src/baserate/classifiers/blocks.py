"""A table read as present, absent or unknown cues, a block of rows at a time.

A block fits in the processor's cache, so the table is never copied whole. A sparse table gives sparse blocks.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from baserate.errors import BaserateError

BLOCK_VALUES = 2**16

# A NumPy array or a SciPy CSR matrix, with a row for each case and a column for each cue.
Table = Any
# The rows, then 1 where a cue is present, then 1 where it is unknown (None if no cue is).
Block = tuple[slice, Table, Table | None]


def blocks(table: Table, threshold: float, n_classes: int) -> Iterator[Block]:
    if isinstance(table, np.ndarray):
        return _dense_blocks(table, threshold, n_classes)
    if threshold < 0:
        raise BaserateError(f"threshold is {threshold}, which makes every 0 of a sparse table present. Give 0 or more.")
    return _sparse_blocks(table, threshold, n_classes)


def _dense_blocks(table: np.ndarray, threshold: float, n_classes: int) -> Iterator[Block]:
    step = max(BLOCK_VALUES // max(table.shape[1], n_classes), 16)
    for start in range(0, len(table), step):
        rows = slice(start, start + step)
        values = table[rows]
        unknown = None
        if _has_gaps(values):
            _refuse_infinity(values, start)
            unknown = np.isnan(values).astype(float)
        yield rows, (values > threshold).astype(float), unknown


def _sparse_blocks(table: Table, threshold: float, n_classes: int) -> Iterator[Block]:
    n_rows, n_cues = table.shape
    step = max(BLOCK_VALUES // max(table.nnz // n_rows, n_classes), 16)
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        bounds = table.indptr[start : start + step + 1]
        stored = slice(bounds[0], bounds[-1])
        values, columns, bounds = table.data[stored], table.indices[stored], bounds - bounds[0]
        if not table.has_canonical_format and _repeats_a_cell(columns, bounds, n_cues):
            merged = table[rows].copy()
            merged.sum_duplicates()  # a cell stored twice is still one cue
            values, columns, bounds = merged.data, merged.indices, merged.indptr
        shape = (len(bounds) - 1, n_cues)
        unknown = None
        if _has_gaps(values):
            _refuse_infinity(sparse.csr_array((values, columns, bounds), shape, copy=True), start)
            unknown = sparse.csr_array((np.isnan(values).astype(float), columns, bounds), shape)
        yield rows, sparse.csr_array(((values > threshold).astype(float), columns, bounds), shape), unknown


def _repeats_a_cell(columns: np.ndarray, bounds: np.ndarray, n_cues: int) -> bool:
    """Most tables that SciPy does not vouch for are merely unsorted, and this is far quicker than sorting them."""
    n_cells = (len(bounds) - 1) * n_cues
    cells = np.repeat(np.arange(0, n_cells, n_cues, dtype=np.min_scalar_type(-n_cells)), np.diff(bounds))
    cells += columns
    cells.sort()
    return bool((cells[1:] == cells[:-1]).any())


def _has_gaps(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and not np.isfinite(values).all()


def _refuse_infinity(block: Table, start: int) -> None:
    rows, columns = (abs(block) == np.inf).nonzero()
    if len(rows):
        raise BaserateError(
            f"X holds infinity in row {start + rows[0]}, column {columns[0]} (counting from 0). "
            "Give a finite number, or NaN for a cue that is unknown."
        )


def add_by_class(counts: np.ndarray, flags: Table, classes: np.ndarray, weights: np.ndarray | None) -> None:
    """Add each row of flags, times its weight, to its class's row of counts, in place."""
    if isinstance(flags, np.ndarray):
        membership = np.zeros((len(counts), len(classes)))
        membership[classes, np.arange(len(classes))] = 1.0 if weights is None else weights
        counts += membership @ flags
        return
    lengths = np.diff(flags.indptr)
    cells = np.repeat(classes * counts.shape[1], lengths)
    cells += flags.indices
    np.add.at(counts.reshape(-1), cells, flags.data if weights is None else flags.data * np.repeat(weights, lengths))
