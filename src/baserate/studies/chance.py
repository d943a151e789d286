"""Trials whose cues or outcome are a matter of chance, written out as every form that they can take."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import scipy  # its parts load only when they are used

from baserate.errors import BaserateError
from baserate.studies.limits import MOST_UNCERTAIN_CUES, check_limit
from baserate.studies.names import split_cues
from baserate.studies.study_file import TrialEntry


class Form(NamedTuple):
    cues: tuple[str, ...]
    outcome: str
    chance: float


def forms_of(trial: TrialEntry) -> list[Form]:
    cue_sets = _cue_sets(trial.cues, trial.never_empty) if isinstance(trial.cues, dict) else [(trial.cues, 1.0)]
    outcomes = trial.outcome if isinstance(trial.outcome, dict) else {trial.outcome: 1.0}
    total = sum(outcomes.values())
    if not math.isclose(total, 1, abs_tol=0.011):  # three times .33 is fine
        raise BaserateError(f"the probabilities of the outcomes sum to {total:g}. Make them sum to 1.")
    forms = [
        Form(cues, outcome, chance * share / total) for cues, chance in cue_sets for outcome, share in outcomes.items()
    ]
    return [form for form in forms if form.chance > 0]


def _cue_sets(shares: Mapping[str, float], never_empty: bool) -> list[tuple[tuple[str, ...], float]]:
    """Each key is drawn independently. "A" is A or nothing, and "A|B" is A or else B."""
    uncertain = sum(0 < share < 1 for share in shares.values())
    check_limit(uncertain, MOST_UNCERTAIN_CUES, "uncertain cues in one trial", "Use a trial table instead.")
    sides = [tuple(map(split_cues, key.partition("|")[::2])) for key in shares]
    can_be_empty = all(
        share < 1 and not otherwise for share, (_, otherwise) in zip(shares.values(), sides, strict=True)
    )
    shown = _share_not_empty(list(shares.values())) if never_empty and can_be_empty else 1.0
    options = [
        [(cues, chance) for cues, chance in ((first, share * shown), (otherwise, 1 - share * shown)) if chance > 0]
        for share, (first, otherwise) in zip(shares.values(), sides, strict=True)
    ]
    drawn = [
        (split_cues("+".join(cue for cues, _ in draw for cue in cues)), math.prod(chance for _, chance in draw) / shown)
        for draw in itertools.product(*options)
    ]
    return [(cues, chance) for cues, chance in drawn if cues or not never_empty]


def _share_not_empty(shares: list[float]) -> float:
    """Leaving out empty draws makes every cue commoner, so cues are drawn less often by just this factor."""
    if sum(shares) <= 1.001:
        raise BaserateError(
            f"with never_empty, the cues' probabilities must sum to more than 1, not to {sum(shares):g}. "
            "Give each cue's probability among the trials that are shown."
        )
    return scipy.optimize.brentq(lambda kept: 1 - math.prod(1 - s * kept for s in shares) - kept, 1e-6, 1, xtol=1e-15)
