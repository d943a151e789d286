"""From a study file to its design: name the cues, find the test items and add the mirror images."""

from collections.abc import Iterator

from baserate.errors import BaserateError
from baserate.studies.design import Design, Item, Phase, TrialType
from baserate.studies.limits import MOST_TRIALS, check_limit
from baserate.studies.mirror import Mirror, build_mirror
from baserate.studies.names import Names
from baserate.studies.sequences import NONE
from baserate.studies.study_file import PhaseEntry, StudyFile, TrialEntry


def build_design(file: StudyFile) -> Design:
    listed = [(phase, trial) for phase in file.phase for trial in phase.trials]
    cues = [*file.cues, *(cue for _, trial in listed for cue in trial.cues)]
    outcomes = [*file.outcomes, *(trial.outcome for _, trial in listed if trial.outcome)]
    if not outcomes:
        raise BaserateError('no trial has an outcome. Give training trials one, as in outcome = "common".')
    mirror = build_mirror(file.mirror, cues, outcomes)

    has_test = any(_is_test(phase, trial) for phase, trial in listed)
    items: dict[frozenset[str], tuple[int, Item]] = {}
    phases = []
    for number, phase in enumerate(file.phase, start=1):
        types: list[TrialType] = []
        for trial in phase.trials:
            item = NONE
            if _is_test(phase, trial) if has_test else trial.outcome:
                item, _ = items.setdefault(frozenset(trial.cues), (len(items), Item(trial.cues)))
            types.extend(_with_mirror_image(trial, item, mirror))
        phases.append(Phase(phase.name or f"phase {number}", phase.blocks, tuple(types)))
    if not items:
        raise BaserateError("no trial is a test trial or gives feedback. Remove test = false from a phase.")

    design = Design(
        cues=_distinct("cues", cues, mirror),
        outcomes=_distinct("outcomes", outcomes, mirror),
        phases=tuple(phases),
        items=tuple(item for _, item in items.values()),
        mirror=mirror,
    )
    check_limit(design.length, MOST_TRIALS, "trials for one learner", "Lower 'blocks' or 'times'.")
    return design


def _is_test(phase: PhaseEntry, trial: TrialEntry) -> bool:
    return not trial.outcome if phase.test is None else phase.test


def _with_mirror_image(trial: TrialEntry, item: int, mirror: Mirror) -> Iterator[TrialType]:
    yield TrialType(trial.cues, trial.outcome or None, trial.times, item, mirrored=False)
    cues, outcome = mirror.swap_all(trial.cues), mirror.swap(trial.outcome)
    if (set(cues), outcome) != (set(trial.cues), trial.outcome):
        yield TrialType(cues, outcome or None, trial.times, item, mirrored=True)


def _distinct(kind: str, listed: list[str], mirror: Mirror) -> tuple[str, ...]:
    names = Names(kind)
    for name in (*listed, *mirror.swap_all(listed)):
        names.add(name)
    return tuple(names.numbers)
