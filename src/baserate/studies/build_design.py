"""From a study file to its design: name the cues, find the test items and add the mirror images."""

from baserate.errors import BaserateError
from baserate.studies.chance import Form, forms_of
from baserate.studies.design import Design, Item, Phase, TrialType
from baserate.studies.limits import MOST_TRIALS, check_limit
from baserate.studies.mirror import Mirror, build_mirror
from baserate.studies.names import Names
from baserate.studies.sequences import NONE
from baserate.studies.study_file import PhaseEntry, StudyFile, TrialEntry


def build_design(file: StudyFile) -> Design:
    forms = [
        [_forms(trial, f"phase {number}, trial {place}") for place, trial in enumerate(phase.trials, start=1)]
        for number, phase in enumerate(file.phase, start=1)
    ]
    listed = [
        (phase, form) for phase, trials in zip(file.phase, forms, strict=True) for trial in trials for form in trial
    ]
    cues = list(dict.fromkeys([*file.cues, *(cue for _, form in listed for cue in form.cues)]))
    outcomes = list(dict.fromkeys([*file.outcomes, *(form.outcome for _, form in listed if form.outcome)]))
    if not outcomes:
        raise BaserateError('no trial has an outcome. Give training trials one, as in outcome = "common".')
    mirror = build_mirror(file.mirror, cues, outcomes)

    has_test = any(_is_test(phase, trial) for phase, trial in listed)
    items: dict[frozenset[str], tuple[int, Item]] = {}

    def item_of(phase: PhaseEntry, form: Form) -> int:
        if _is_test(phase, form) if has_test else form.outcome:
            return items.setdefault(frozenset(form.cues), (len(items), Item(form.cues)))[0]
        return NONE

    phases = []
    for number, (phase, trials) in enumerate(zip(file.phase, forms, strict=True), start=1):
        types: list[TrialType] = []
        for entry, trial in zip(phase.trials, trials, strict=True):
            counts_toward = [item_of(phase, form) for form in trial]
            for mirrored, side in enumerate(_with_mirror_image(trial, mirror)):
                slot = types[-1].slot + 1 if types else 0
                types += [
                    TrialType(form.cues, form.outcome or None, entry.times, item, bool(mirrored), slot, form.chance)
                    for form, item in zip(side, counts_toward, strict=True)
                ]
        phases.append(Phase(phase.name or f"phase {number}", phase.blocks, tuple(types), phase.sample))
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


def _forms(trial: TrialEntry, place: str) -> list[Form]:
    try:
        return forms_of(trial)
    except BaserateError as error:
        raise BaserateError(f"{place}: {error}") from None


def _is_test(phase: PhaseEntry, trial: Form) -> bool:
    return not trial.outcome if phase.test is None else phase.test


def _with_mirror_image(trial: list[Form], mirror: Mirror) -> list[list[Form]]:
    image = [Form(mirror.swap_all(form.cues), mirror.swap(form.outcome), form.chance) for form in trial]
    one, other = ({(frozenset(f.cues), f.outcome, round(f.chance, 12)) for f in side} for side in (trial, image))
    return [trial] if one == other else [trial, image]


def _distinct(kind: str, listed: list[str], mirror: Mirror) -> tuple[str, ...]:
    names = Names(kind)
    for name in (*listed, *mirror.swap_all(listed)):
        names.add(name)
    return tuple(names.numbers)
