"""A study is a design, data, or both. This finds one by its name or path, and loads it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from baserate.errors import BaserateError, suggest
from baserate.studies.build_design import build_design
from baserate.studies.design import Design
from baserate.studies.observed import Observed, read_observed
from baserate.studies.study_file import read_study_file
from baserate.studies.trials import Trials, read_trials

BUILTIN = Path(__file__).parent / "builtin"


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    title: str
    citation: str = ""
    participants: int | None = None
    design: Design | None = None
    observed: Observed | None = None
    trials: Trials | None = None


StudySource: TypeAlias = Study | str | PathLike[str] | pd.DataFrame


def builtin_names() -> list[str]:
    return sorted(path.stem for path in BUILTIN.glob("*.toml"))


def load_study(source: StudySource) -> Study:
    """Load a built-in study by name, a .toml study file, or a trial table (a file or a DataFrame)."""
    if isinstance(source, Study):
        return source
    if isinstance(source, pd.DataFrame):
        return _from_trials("trials", source)
    if not isinstance(source, str | PathLike):
        raise BaserateError(
            f"A study cannot be read from a value of type {type(source).__name__}. "
            "Give a built-in name, a path or a pandas DataFrame of trials."
        )
    path = _locate(source)
    return _from_study_file(path) if path.suffix.lower() == ".toml" else _from_trials(path.stem, path)


def _locate(source: str | PathLike[str]) -> Path:
    if source in builtin_names():
        return BUILTIN / f"{source}.toml"
    path = Path(source).expanduser()
    try:
        if path.is_dir():
            raise BaserateError(f"'{source}' is a folder. Name one study file or trial table.")
        if path.exists():
            return path
    except OSError as error:
        raise BaserateError(f"'{source}' cannot be read: {error.strerror}. Check the path.") from error
    if path.suffix or len(path.parts) > 1:
        raise BaserateError(_no_file(path))
    raise BaserateError(f"There is no study or file '{source}'. {suggest(path.name, builtin_names())}")


def _no_file(path: Path) -> str:
    beside = sorted(other.name for other in path.parent.glob("*") if other.suffix == path.suffix)
    return f"There is no file '{path}'. {suggest(path.name, beside) if beside else 'Check the path.'}"


def _from_trials(name: str, source: Path | pd.DataFrame) -> Study:
    trials = read_trials(source)
    return Study(name, title=name, participants=len(trials.participants), trials=trials)


def _from_study_file(path: Path) -> Study:
    file = read_study_file(path)
    try:
        design = build_design(file)
    except BaserateError as error:
        raise BaserateError(f"{path}: {error}") from None
    observed = None
    if file.observed:
        table = path.parent / file.observed
        if not table.exists():
            raise BaserateError(f"{path}, observed: {_no_file(table)}")
        observed = read_observed(table, design)
    return Study(path.stem, file.title or path.stem, file.citation, file.participants, design, observed)
