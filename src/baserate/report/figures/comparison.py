"""Models side by side."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from baserate.analysis.across_studies import JointComparison
from baserate.analysis.leaderboard import Leaderboard
from baserate.analysis.trial_comparison import TrialComparison, criterion
from baserate.report.drawing import GREY, Panel, bars, grid, name_rows, rows_size
from baserate.report.figures import choices


def panels(result: Any) -> dict[str, Panel]:
    if isinstance(result, Leaderboard):
        effects = result.effects.loc[result.ranking.index]
        return panels(result.comparison) | {
            "effects": Panel(partial(grid, effects), (5.5, rows_size(effects)[1] + 0.6), "The size of each effect.")
        }
    if not result.ok:
        return {}
    if isinstance(result, TrialComparison):
        return _of_trials(result) | choices.panels(result.ranked[0])
    ranking = result.ranking.dropna(subset="held-out RMSD")
    caption = "Held-out error with its standard error, beside the error of the full fit (crosses). Lower is better."
    found = {"ranking": Panel(partial(_ranking, ranking), rows_size(ranking), caption)}
    if isinstance(result, JointComparison):
        size = (2.6 + 0.5 * len(result.studies), rows_size(ranking)[1] + 1)
        return found | {"studies": Panel(partial(grid, result.held_out), size, "Held-out RMSD on each study.")}
    return found | choices.panels(result.ranked[0])


def _ranking(ranking: pd.DataFrame, ax: Axes) -> None:
    rows = name_rows(ax, ranking.index)
    ax.errorbar(ranking["held-out RMSD"], rows, xerr=ranking["± SE"], fmt="o", markersize=4.5)
    ax.plot(ranking["RMSD"], rows, "x", color=GREY, markersize=4.5)
    ax.set(xlim=(0, None), xlabel="RMSD")


def _of_trials(result: TrialComparison) -> dict[str, Panel]:
    names, people = result.measures.index, len(result.evidence)
    gap = pd.Series([criterion(fit) for fit in result.ranked], names) - criterion(result.ranked[0])
    held_out = result.held_out[names]
    behind = held_out.rsub(held_out[held_out.sum(skipna=False).fillna(-np.inf).idxmax()], axis=0)

    def standard_error(differences: pd.DataFrame) -> pd.Series:
        return differences.std() * people**0.5

    gap_error = standard_error(2 * result.evidence.sub(result.evidence.iloc[:, 0], axis=0))
    note = "with the standard error over people of each difference. Lower is better."
    size = rows_size(names)
    return {
        "ranking": Panel(
            partial(bars, gap, f"{result.criterion_name} above the best", gap_error),
            size,
            f"{result.criterion_name}, {note}",
        ),
        "held out": Panel(
            partial(bars, behind.sum(skipna=False), "Held-out log L below the best", standard_error(behind)),
            size,
            f"Held-out likelihood, {note}",
        ),
        "participants": Panel(
            partial(bars, result.measures["best_for"], "Participants", None),
            size,
            "For how many people each model is best.",
        ),
    }
