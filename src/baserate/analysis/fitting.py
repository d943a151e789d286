"""`fit`: the best parameters of one model for one study."""

from collections.abc import Mapping

from baserate.analysis.group_fit import GroupFit, fit_groups
from baserate.analysis.space import Space
from baserate.analysis.workers import Workers
from baserate.engine import Model
from baserate.models import load_model
from baserate.studies import StudySource, load_study


def fit(
    study: StudySource,
    model: str | Model,
    fixed: Mapping[str, float] | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
) -> GroupFit:
    """Search globally for the lowest RMSD. Parameters named in `fixed` keep those values."""
    space = Space.of(load_model(model), fixed)
    return fit_groups(load_study(study), [space], seed, Workers(jobs), hold_out=False)[0]
