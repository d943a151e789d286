"""From a researcher's files to one table whose headings are the roles that we know."""

import glob
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from baserate.errors import BaserateError, suggest
from baserate.studies.study_file import ROLES, Reading
from baserate.studies.tables import TABLE_SUFFIXES, Table, plain, read_tables

CUE = "cue "  # begins the heading of each column that holds cues
EXPORT = "export"  # marks rows of a file with columns that we do not use, which may also hold instruction rows
# Passing over one of these would run everybody's trials together as if they were one person's.
PARTICIPANT_HEADINGS = ("subject", "subject_id", "subject_nr", "subj", "sub", "ppt", "pid")
BIDS = re.compile(r"(?P<participant>sub-[^_]+)(_ses-(?P<session>[^_]+))?_task-(?P<phase>[^_]+)(.*_run-(?P<run>\d+))?.*")


def find_files(patterns: list[str], folder: Path) -> list[Path]:
    """Files, folders and patterns such as raw/*.csv, in the order that people count: 2 before 10."""
    found: list[Path] = []
    for pattern in patterns:
        path = folder / Path(pattern).expanduser()
        if path.is_dir():
            paths = [one for one in path.iterdir() if one.suffix.lower() in TABLE_SUFFIXES]
            paths = paths or list(path.glob("*.txt"))
        else:
            paths = [path] if path.exists() else [folder / one for one in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
        paths = [one for one in paths if one.is_file() and not one.name.startswith((".", "~$"))]
        if not paths:
            raise BaserateError(f"'{path}' holds no CSV, TSV or Excel file. Check the path.")
        found += sorted(paths, key=_counting_order)
    return list(dict.fromkeys(found))


def _counting_order(path: Path) -> list[str]:
    bids = BIDS.fullmatch(path.stem)  # there, the run and not the task gives the order
    name = "_".join(bids[part] or "" for part in ("participant", "session", "run", "phase")) if bids else path.name
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", f"{path.parent}/{name}".casefold())
    ]


def gather(source: list[Path] | pd.DataFrame, reading: Reading, notes: list[str]) -> Table:
    """Each row remembers its file and its row there."""
    tables = list(_tables(source, reading))
    answers = [heading for role in ("outcome", "response") for heading in reading.headings(role)]
    useful = [(table, names) for table, names in tables if any(table.find(one) or table.near(one) for one in answers)]
    if useful and (
        skipped := [Path(table.source).name for table, _ in tables if all(table is not other for other, _ in useful)]
    ):
        notes.append(f"Passed over, as having neither outcomes nor responses: {', '.join(skipped)}.")
    tables = useful or tables[:1]
    frames = [_with_roles(table, names, reading, alone=len(tables) == 1) for table, names in tables]
    for (table, _), frame in zip(tables, frames, strict=True):
        if odd := set(frame.columns).symmetric_difference(frames[0].columns) & {"outcome", "response"}:
            raise BaserateError(
                f"Only one of {tables[0][0].source} and {table.source} has the column '{odd.pop()}'. "
                "Give all files the same columns."
            )
    cells = pd.concat(frames, keys=[table.source for table, _ in tables])
    name = tables[0][0].source + (f" and {len(tables) - 1} more" if len(tables) > 1 else "")
    if cells.empty:
        raise BaserateError(f"{name} has no row that passes the filter. Check its columns and values.")
    return Table(name, tuple(cells.columns), cells)


def _tables(source: list[Path] | pd.DataFrame, reading: Reading) -> Iterator[tuple[Table, dict[str, str]]]:
    """Each table, with what its file's name says."""
    expected = [heading for role in ROLES for heading in reading.headings(role)]
    if isinstance(source, pd.DataFrame):
        yield read_tables(source)[""], {}
        return
    for path in source:
        sheets = read_tables(path, expected)
        for sheet, table in sheets.items():
            yield table, {"file": f"{path.stem} {sheet}" if len(sheets) > 1 else path.stem, **_from_name(path, reading)}


def _from_name(path: Path, reading: Reading) -> dict[str, str]:
    if not reading.file_name:
        bids = BIDS.fullmatch(path.stem)
        return {"participant": bids["participant"], "phase": bids["phase"]} if bids else {}
    parts = re.split(r"\{(\w*)\}", reading.file_name)
    pattern = "(.+?)".join(map(re.escape, parts[::2]))
    if not (match := re.fullmatch(pattern, path.stem) or re.fullmatch(pattern, path.name)):
        raise BaserateError(
            f"The name of {path} does not follow '{reading.file_name}'. Rename it, or change the pattern."
        )
    return {field: value for field, value in zip(parts[1::2], match.groups(), strict=True) if field}


def _with_roles(table: Table, from_name: dict[str, str], reading: Reading, *, alone: bool) -> pd.DataFrame:
    own_headings = set(table.headings)
    added = {name: value for name, value in from_name.items() if table.find(name) is None}
    cells = table.cells.set_axis(range(len(table.headings)), axis=1)
    cells = pd.concat([cells, pd.DataFrame(added, cells.index)], axis=1)
    table = _filtered(replace(table, headings=(*table.headings, *added), cells=cells), reading)

    mapped = tuple(heading for role in ROLES for heading in reading.headings(role))
    chosen = {}
    for role in ROLES:
        for heading in reading.headings(role):
            if found := table.find(heading):
                chosen[CUE + heading if role == "cues" else role] = found
            elif role == "cues" or role in reading.columns:
                raise table.missing(heading, table.near(heading, mapped))
            elif role != "condition":  # a mistyped heading must not pass for an extra column
                aliases = map(table.find, PARTICIPANT_HEADINGS if role == "participant" and alone else ())
                if near := table.near(role, (*mapped, "feedback")) or next(filter(None, aliases), None):
                    raise table.missing(role, near)
    if "participant" not in chosen and not alone:
        chosen["participant"] = "file"
    frame = table.cells.iloc[:, [table.headings.index(found) for found in chosen.values()]].set_axis(
        list(chosen), axis=1
    )
    return frame.assign(**{EXPORT: bool(own_headings - {*chosen.values(), ""})})


def _filtered(table: Table, reading: Reading) -> Table:
    kept = np.ones(len(table.cells), bool)
    for rules, keep in (reading.keep, True), (reading.drop, False):
        for heading, values in rules.items():
            column, wanted = table.column(heading), set(map(plain, values))
            matches = np.array([plain(value) in wanted for value in column.values])[column.codes]
            if keep and not matches.any() and len(column.values) > 1:
                raise BaserateError(
                    f"{table.source} has no row with {heading} '{values[0]}'. {suggest(values[0], column.values)}"
                )
            kept &= matches == keep
    return table.only(kept)
