"""Trial tables: one row a trial, in the order presented."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.errors import BaserateError
from baserate.studies.names import Names, number_stimuli, split_cues
from baserate.studies.responses import read_feedback, read_responses
from baserate.studies.sequences import NONE, Sequences
from baserate.studies.tables import Column, Table, plain, read_table

COLUMNS = ("participant", "phase", "cues", "outcome", "response", "feedback_shown")
# Passing over one of these would run everybody's trials together as if they were one person's.
PARTICIPANT_HEADINGS = ("subject", "subject_id", "subject_nr", "subj", "sub", "ppt", "pid")
TEST_PHASE = re.compile(r"(?<![a-z])(pre|post)?(test|transfer|probe)", re.IGNORECASE)
YES, NO = {"yes", "true", "1"}, {"no", "false", "0"}


@dataclass(frozen=True, eq=False)
class Trials:
    """Everything here is grouped by participant, and aligned with `sequences`."""

    sequences: Sequences
    participants: tuple[str, ...]
    response: NDArray[np.int32]  # the outcome chosen, or NONE on a timeout
    frame: pd.DataFrame  # participant, phase, cues, outcome and response, as text
    source_row: NDArray[np.intp]  # each trial's position among the trials of the input, from 0
    notes: tuple[str, ...]  # how doubtful cells were read, for the user to check


def read_trials(source: Path | pd.DataFrame) -> Trials:
    table = read_table(source)
    cues, outcome = table.column("cues", COLUMNS), table.column("outcome", COLUMNS)
    _check_optional_headings(table)
    participant = table.optional("participant") or _constant(table, "1")
    phase = table.optional("phase") or _constant(table, "")
    response = table.optional("response")
    participant.convert(_check_participant)

    cue_names, outcomes = Names("cues"), Names("outcomes")
    cue_sets = cues.convert(lambda text: _read_cues(text, cue_names))
    stimuli, stimulus = number_stimuli(cue_sets, list(cue_names.numbers))
    feedback = _feedback_shown(table, phase, read_feedback(outcome, response, outcomes))
    taught = len(outcomes.numbers)
    chosen = read_responses(response or _constant(table, ""), outcomes)
    if not outcomes.numbers:
        raise BaserateError(f"{table.source} names no outcome. Put the feedback in the column 'outcome'.")

    order = np.argsort(participant.codes, kind="stable")
    names = [*outcomes.numbers, ""]  # NONE picks the last
    text: dict[str, tuple[list[str], NDArray[np.integer]]] = {
        "participant": (participant.values, participant.codes),
        "phase": (phase.values, phase.codes),
        "cues": (["+".join(cue_set) for cue_set in cue_sets], cues.codes),
        "outcome": (names, feedback),
        "response": (names, chosen),
    }
    return Trials(
        sequences=Sequences(
            cues=tuple(cue_names.numbers),
            outcomes=tuple(outcomes.numbers),
            stimuli=stimuli,
            stimulus=stimulus[cues.codes[order]],
            feedback=feedback[order],
            starts=np.concatenate([[0], np.bincount(participant.codes).cumsum()]).astype(np.int64),
        ),
        participants=tuple(participant.values),
        response=chosen[order],
        frame=pd.DataFrame({name: pd.Index(values)[codes[order]] for name, (values, codes) in text.items()}),
        source_row=order,
        notes=_notes(response, outcomes, taught),
    )


def _constant(table: Table, value: str) -> Column:
    return Column(table, [value], np.zeros(len(table.cells), dtype=np.intp))


def _check_optional_headings(table: Table) -> None:
    """A mistyped heading must not pass for an extra column."""
    for name in COLUMNS:
        if table.find(name) is None:
            aliases = map(table.find, PARTICIPANT_HEADINGS if name == "participant" else ())
            if near := table.near(name, (*COLUMNS, "feedback")) or next(filter(None, aliases), None):
                raise table.missing(name, near)


def _check_participant(name: str) -> None:
    if not name:
        raise BaserateError("the participant is empty. Give every row its participant.")


def _read_cues(text: str, names: Names) -> tuple[str, ...]:
    cues = split_cues(text)
    for cue in cues:
        names.add(cue)
    return cues


def _feedback_shown(table: Table, phase: Column, listed: NDArray[np.int32]) -> NDArray[np.int32]:
    """Many programs log the right answer on test trials without showing it, and that teaches nothing."""
    if shown := table.optional("feedback_shown"):
        return np.where(shown.map(_yes_or_no), listed, np.int32(NONE))
    doubtful = phase.map(lambda name: bool(TEST_PHASE.search(name))) & (listed != NONE)
    if doubtful.any():
        row = int(doubtful.argmax())
        raise table.error(
            row,
            f"phase '{phase.text(row)}' has the outcome '{table.column('outcome').text(row)}', which may "
            "never have been shown. Empty the outcome on trials without feedback, "
            "or add a column 'feedback_shown' that says yes or no for each trial.",
        )
    return listed


def _yes_or_no(text: str) -> bool:
    if plain(text) not in YES | NO:
        raise BaserateError(f"feedback_shown is '{text}'. Write yes or no.")
    return plain(text) in YES


def _notes(response: Column | None, outcomes: Names, taught: int) -> tuple[str, ...]:
    notes = []
    for text in response.values if response else ():
        if outcomes.numbers.get(text, NONE) >= taught:
            notes.append(f"Response '{text}' is never given as feedback. It counts as one more outcome.")
        elif text and text not in outcomes.numbers:
            notes.append(f"Response '{text}' is read as a timeout.")
    return tuple(notes)
