"""`compare`: which model explains a study?"""

from collections.abc import Sequence

from baserate.analysis.group_comparison import GroupComparison, compare_groups
from baserate.analysis.group_fit import check_group_method
from baserate.analysis.trial_comparison import TrialComparison, compare_trials
from baserate.analysis.workers import Workers
from baserate.engine import Model
from baserate.models import load_models
from baserate.studies import StudySource, load_study


def compare(
    study: StudySource,
    models: str | Sequence[str | Model] | None = None,
    *,
    method: str = "ml",
    prior_count: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
) -> GroupComparison | TrialComparison:
    """Fit the models, by default all of them, and rank them.

    A group table ranks them by held-out error. Trial tables rank them by BIC, beside other measures.
    """
    study, chosen, workers = load_study(study), load_models(models), Workers(jobs)
    if study.trials:
        return compare_trials(study, chosen, method, prior_count, seed, workers)
    check_group_method(method)
    return compare_groups(study, chosen, seed, workers)
