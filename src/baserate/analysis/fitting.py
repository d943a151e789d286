"""`fit`: the best parameters of one model for one study."""

from collections.abc import Mapping

from baserate.analysis.group_fit import GroupFit, check_group_method, fit_groups
from baserate.analysis.space import Space
from baserate.analysis.trial_fit import TrialFit, fit_trials
from baserate.analysis.workers import Cluster, long_run
from baserate.models import ModelSource, load_model
from baserate.studies import StudySource, load_study


def fit(
    study: StudySource,
    model: ModelSource,
    fixed: Mapping[str, float] | None = None,
    *,
    method: str = "ml",
    seed: int = 0,
    jobs: int | None = None,
    cluster: Cluster = None,
) -> GroupFit | TrialFit:
    """Search globally for the lowest RMSD on a group table, or for each person's likelihood on trial tables.

    Parameters named in `fixed` keep those values. `method` is "ml", "hierarchical" or "posterior".
    """
    model, study = load_model(model), load_study(study)
    with long_run(jobs, cluster) as workers:
        if study.trials:
            return fit_trials(study, [Space.of(model, fixed, guessing=True)], method, seed, workers)[0]
        check_group_method(method)
        return fit_groups(study, [Space.of(model, fixed)], seed, workers, hold_out=False)[0]
