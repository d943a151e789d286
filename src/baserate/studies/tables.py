"""The one reader of tables. Every cell is text, and every row remembers where it came from."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from clevercsv import Detector
from numpy.typing import NDArray
from python_calamine import CalamineError

from baserate.errors import BaserateError
from baserate.studies.text import read_bytes, read_text

SEPARATORS = [",", ";", "\t", "|"]
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOKS)
OPENING_ROWS = 100  # the separator and the header are looked for in these
ALIKE = 0.8  # difflib's similarity, from which one word is taken for a slip in typing another

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Column:
    """A column as its distinct values, so that each is checked once however long the table is."""

    table: "Table"
    values: list[str]  # in order of first appearance
    codes: NDArray[np.intp]  # for each row, its place in `values`

    def convert(self, parse: Callable[[str], Value]) -> list[Value]:
        """Parse each distinct value. A refusal gains the first row on which that value stands."""
        parsed = []
        for code, value in enumerate(self.values):
            try:
                parsed.append(parse(value))
            except BaserateError as error:
                raise self.table.error(int(np.argmax(self.codes == code)), str(error)) from None
        return parsed

    def map(self, parse: Callable[[str], object]) -> NDArray:
        """The parsed value of every row."""
        return np.array(self.convert(parse))[self.codes]

    def text(self, position: int) -> str:
        return self.values[self.codes[position]]

    def renamed(self, new_name: Callable[[str], str]) -> "Column":
        merged, values = pd.factorize(np.array([new_name(value) for value in self.values], dtype=object))
        return Column(self.table, list(values), merged[self.codes])


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # what messages call it
    headings: tuple[str, ...]
    cells: pd.DataFrame  # its index is the row that a user would look for, or the file and the row

    def error(self, position: int, message: str) -> BaserateError:
        place = self.cells.index[position]
        source, row = place if isinstance(place, tuple) else (self.source, place)
        return BaserateError(f"{source}, row {row}: {message}")

    def only(self, rows: NDArray[np.bool_]) -> "Table":
        return self if rows.all() else replace(self, cells=self.cells[rows])

    def find(self, name: str) -> str | None:
        """The heading that spells this name, letter case and spaces aside."""
        exact = [heading for heading in self.headings if heading == name]
        found = exact or [heading for heading in self.headings if plain(heading) == plain(name)]
        if len(found) > 1:
            raise BaserateError(f"{self.source} has {len(found)} columns headed '{name}'. Keep only one.")
        return found[0] if found else None

    def near(self, name: str, others: tuple[str, ...] = ()) -> str | None:
        """A heading that looks like this name mistyped, and is not one of the `others`."""
        taken = {plain(other) for other in others}
        spare = {plain(heading): heading for heading in self.headings if plain(heading) not in taken}
        close = get_close_matches(plain(name), spare, n=1, cutoff=ALIKE)
        return spare[close[0]] if close else None

    def missing(self, name: str, near: str | None) -> BaserateError:
        remedy = (
            f"Did you mean '{name}' where it has '{near}'? Rename that heading, or map it with --column."
            if near
            else f"Its headings are {', '.join(map(repr, self.headings))}. Rename one, or map it with --column."
        )
        return BaserateError(f"{self.source} has no column '{name}'. {remedy}")

    def optional(self, name: str) -> Column | None:
        return None if self.find(name) is None else self.column(name)

    def column(self, name: str, others: tuple[str, ...] = ()) -> Column:
        if (heading := self.find(name)) is None:
            raise self.missing(name, self.near(name, others))
        cells = self.cells.iloc[:, self.headings.index(heading)]
        if pd.api.types.infer_dtype(cells) == "mixed":  # lists of cues cannot be told apart until joined
            cells = cells.map(_as_text)
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        return Column(self, list(distinct), codes).renamed(_as_text)


def plain(heading: str) -> str:
    return re.sub(r"[\s_]+", "", heading).casefold()


def read_table(source: Path | pd.DataFrame, expected: Sequence[str] = ("cues",)) -> Table:
    """The table in a file, or in the first sheet of a workbook."""
    return next(iter(read_tables(source, expected).values()))


def read_tables(source: Path | pd.DataFrame, expected: Sequence[str] = ("cues",)) -> dict[str, Table]:
    """By the name of their sheet. `expected` headings help to tell the header from a title above it."""
    if isinstance(source, pd.DataFrame):
        tables = {"": _from_frame(source)}
    elif source.suffix.lower() in WORKBOOKS:
        tables = _from_workbook(source, expected)
    else:
        tables = {"": _from_file(source, expected)}
    if not (filled := {sheet: table for sheet, table in tables.items() if not table.cells.empty}):
        name = "The DataFrame" if isinstance(source, pd.DataFrame) else source
        raise BaserateError(f"{name} has no rows of data. It needs a header, with rows below it.")
    return filled


def _as_text(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return "+".join(map(_as_text, cell))
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))  # one empty cell makes pandas hold 1 as 1.0
    return "" if pd.isna(np.asarray(cell)) else str(cell).strip()


def _from_frame(frame: pd.DataFrame) -> Table:
    cells = frame
    if in_index := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        cells = frame.reset_index(in_index).set_axis(range(len(frame)))
    return Table("The DataFrame", tuple(str(name).strip() for name in cells.columns), cells.dropna(how="all"))


def _from_workbook(path: Path, expected: Sequence[str]) -> dict[str, Table]:
    try:
        sheets = pd.read_excel(
            io.BytesIO(read_bytes(path)), sheet_name=None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise BaserateError(f"{path} cannot be read as a workbook: {error}. Save it again, or as CSV.") from error
    return {
        sheet: _below_header(f"{path}, sheet {sheet}", cells, cells.head(OPENING_ROWS).to_numpy().tolist(), expected)
        for sheet, cells in sheets.items()
        if not cells.empty
    }


def _from_file(path: Path, expected: Sequence[str]) -> Table:
    text = read_text(path)
    opening = list(islice(io.StringIO(text), OPENING_ROWS))
    if not text.strip():
        raise BaserateError(f"{path} is empty. It needs a header, with rows below it.")
    try:
        dialect = Detector().detect("".join(filter(str.strip, opening)), delimiters=SEPARATORS)
        separator = (dialect and dialect.delimiter) or ","  # a single column has no separator
        rows = list(csv.reader(opening, delimiter=separator, skipinitialspace=True))
        cells = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(max(1, *map(len, rows))),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, ValueError) as error:
        raise BaserateError(
            f"{path} cannot be read as a table: {str(error).split('C error: ')[-1].strip()}. "
            "Give every row the same columns, and close every quotation mark."
        ) from error
    return _below_header(str(path), cells, rows, expected)


def _below_header(source: str, cells: pd.DataFrame, opening: list[list[str]], expected: Sequence[str]) -> Table:
    """The data under the header, without empty rows or the repeats of the header that joined files leave."""
    # A title above the header has fewer of the expected headings, and fills fewer cells.
    wanted = set(map(plain, expected))
    likeness = [(len(wanted.intersection(map(plain, row))), sum(map(bool, row))) for row in opening]
    top = likeness.index(max(likeness))
    width, cells = len(opening[top]), cells.set_axis(pd.RangeIndex(1, len(cells) + 1)).iloc[top:]
    text = cells.to_numpy()
    filled = text != ""
    keep = np.flatnonzero(filled.any(axis=1) & (text != text[0]).any(axis=1))
    table = Table(source, tuple(cell.strip() for cell in text[0, :width]), cells.iloc[keep, :width])
    if (overlong := filled[keep, width:].any(axis=1)).any():
        raise table.error(
            int(overlong.argmax()),
            f"there are more cells than the {width} headings. "
            "Join cues with '+', and put quotation marks round a cell that holds the separator.",
        )
    return table
