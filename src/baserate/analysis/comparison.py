"""`compare`: which model explains a study?"""

from collections.abc import Sequence

from baserate.analysis.group_comparison import GroupComparison, compare_groups
from baserate.analysis.workers import Workers
from baserate.engine import Model
from baserate.models import load_models
from baserate.studies import StudySource, load_study


def compare(
    study: StudySource,
    models: str | Sequence[str | Model] | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
) -> GroupComparison:
    """Fit the models (by default all of them) and rank them by how well they predict held-out items."""
    return compare_groups(load_study(study), load_models(models), seed, Workers(jobs))
