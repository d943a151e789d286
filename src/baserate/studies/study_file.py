"""What a study file may say, and the message for one that says something else."""

import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    ValidationError,
)
from pydantic_core import ErrorDetails

from baserate.errors import BaserateError, suggest
from baserate.studies.limits import MOST_PARTICIPANTS, MOST_TRIALS
from baserate.studies.names import split_cues
from baserate.studies.text import read_text

MOST_PROBLEMS = 5  # shown at once


def _cue_names(cues: object) -> tuple[str, ...]:
    names = cues if isinstance(cues, list) else [cues]
    if not all(type(name) in (str, int) for name in names):
        raise BaserateError(f'{cues!r} does not name cues. Write them as "A+B" or ["A", "B"].')
    return split_cues("+".join(map(str, names)))


def _one_name(name: str) -> str:
    if not name or "+" in name:
        raise BaserateError(f"'{name}' is not one name. Give a single name, without '+'.")
    return name


def _outcome_name(name: object) -> str:
    if type(name) not in (str, int):
        raise BaserateError(f'found {name!r:.60}, but expected text in quotation marks, as in outcome = "common".')
    return str(name).strip()


def _or_chances(otherwise: Callable[[object], object], given: object) -> object:
    """Cues or an outcome can also be a table of names and their probabilities."""
    if not isinstance(given, dict):
        return otherwise(given)
    for name, chance in given.items():
        if type(chance) not in (int, float) or not 0 <= chance <= 1:
            raise BaserateError(f"'{name}' has the probability {chance!r:.60}. Give a number from 0 to 1.")
    return {name.strip(): chance for name, chance in given.items()}


Cues = Annotated[tuple[str, ...], BeforeValidator(_cue_names)]
Name = Annotated[str, AfterValidator(_one_name)]
Repeats = Annotated[int, Field(strict=True, ge=1, le=MOST_TRIALS)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)


class TrialEntry(_Entry):
    cues: Annotated[tuple[str, ...] | dict[str, float], PlainValidator(partial(_or_chances, _cue_names))]
    outcome: Annotated[str | dict[str, float], PlainValidator(partial(_or_chances, _outcome_name))] = ""
    never_empty: StrictBool = False
    times: Repeats = 1


class PhaseEntry(_Entry):
    name: str = ""
    blocks: Repeats = 1
    sample: Repeats | None = None
    test: StrictBool | None = None
    trials: list[TrialEntry] = Field(min_length=1)


class StudyFile(_Entry):
    title: str = ""
    citation: str = ""
    participants: Annotated[int, Field(strict=True, ge=1, le=MOST_PARTICIPANTS)] | None = None
    observed: str = ""
    cues: Cues = ()
    outcomes: list[Name] = []
    mirror: dict[Name, Name] = {}
    phase: list[PhaseEntry] = Field(min_length=1)


# The entry that each key holds a list of.
_ENTRIES: dict[str, type[_Entry]] = {"phase": PhaseEntry, "trials": TrialEntry}

# pydantic's wording is for programmers.
_EXPECTED = {
    "int_type": "a whole number, without quotation marks",
    "string_type": "text in quotation marks",
    "bool_type": "true or false, without quotation marks",
    "list_type": "a list in [square brackets] (each phase begins with [[phase]], in double brackets)",
    "dict_type": 'pairs of names, as in {{ A1 = "A2" }}',
    "model_type": 'keys and values, as in {{ cues = "A+B", outcome = "C" }}',
    "too_short": "at least one entry",
    "greater_than_equal": "at least {ge:,}",
    "less_than_equal": "at most {le:,}",
}


def read_study_file(path: Path) -> StudyFile:
    try:
        return StudyFile.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise BaserateError(
            f"{path} is not valid TOML: {error}. "
            'Check there for a missing comma, bracket or "straight quotation mark", or a repeated key.'
        ) from None
    except ValidationError as error:
        # A mistyped key also leaves the right one missing; the near match is the more useful message.
        problems = error.errors()
        mistyped = {problem["loc"][:-1] for problem in problems if problem["type"] == "extra_forbidden"}
        problems = [p for p in problems if p["type"] != "missing" or p["loc"][:-1] not in mistyped]
        raise BaserateError("\n".join(_describe(path, p) for p in problems[:MOST_PROBLEMS])) from None


def _describe(path: Path, problem: ErrorDetails) -> str:
    places = [str(path)]
    entry: type[_Entry] = StudyFile
    for step in problem["loc"]:
        if isinstance(step, int):
            key = places.pop()
            entry = _ENTRIES.get(key, entry)
            places.append(f"{key.removesuffix('s')} {step + 1}")
        else:
            places.append(step)
    context: dict[str, Any] = problem.get("ctx", {})
    match problem["type"]:
        case "extra_forbidden":
            key = places.pop()
            message = f"'{key}' is not a key here. {_where_it_belongs(key, entry)}"
        case "missing":
            message = f"'{places.pop()}' is missing. Add it."
        case "value_error":
            message = str(context["error"])
        case kind if kind in _EXPECTED:
            expected = _EXPECTED[kind].format(**context)
            message = f"found {problem['input']!r:.60}, but expected {expected}."
        case _:
            message = f"{problem['msg']}."
    return f"{', '.join(places)}: {message}"


def _where_it_belongs(key: str, entry: type[_Entry]) -> str:
    # TOML files everything under the last [[phase]] heading above it, which surprises people.
    if entry is PhaseEntry and key in StudyFile.model_fields:
        return "It describes the whole study, so move it above the first [[phase]]."
    return suggest(key, entry.model_fields)
