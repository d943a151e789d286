"""What people did: choice proportions, learning curves and the inverse base-rate effect."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from baserate.analysis.cue_counts import CueCounts
from baserate.studies import NONE, Item, Trials

CURVE_POINTS = 10
COMMONER = 1.2  # one outcome must be at least this much more frequent to count as the common one


def choice_counts(trials: Trials) -> pd.DataFrame:
    """A row for each test item and person who answered it, and a column for each outcome."""
    _, schedule = trials.test_items
    counted = schedule.item != NONE
    chosen = schedule.as_listed(trials.response)
    rows = pd.DataFrame({"item": schedule.item, "person": trials.person, "outcome": chosen})[counted]
    return (
        rows.value_counts()
        .unstack(fill_value=0)
        .reindex(columns=range(len(trials.sequences.outcomes)), fill_value=0)
        .sort_index()
    )


def labelled(trials: Trials, by_item: NDArray[np.float64]) -> pd.DataFrame:
    index = pd.Index([item.label for item in trials.test_items[0]], name="cues")
    return pd.DataFrame(by_item, index, pd.Index(trials.sequences.outcomes, name="outcome"))


def interval(share: NDArray[np.float64], count: NDArray[np.float64]) -> tuple[NDArray, NDArray]:
    """Clopper and Pearson's 95% interval for a share of `count` independent responses."""
    yes, no = share * count, (1 - share) * count
    low = np.where(yes <= 0, 0, special.betaincinv(yes, no + 1, 0.025))
    return low, np.where(no <= 0, 1, special.betaincinv(yes + 1, no, 0.975))


def pooled_shares(counts: pd.DataFrame, by: str) -> tuple[NDArray, NDArray, NDArray]:
    """Each column's share of the responses, with a 95% interval over people (Korn & Graubard, 1998).

    One person's responses are not independent, so the interval uses as many responses as would give the
    variance that is seen between people.
    """
    groups, asked = counts.groupby(by), counts.sum(axis=1)
    total, people = asked.groupby(by).sum().to_numpy()[:, None], groups.size().to_numpy()[:, None]
    share = groups.sum().to_numpy() / total
    excess = counts - share[groups.ngroup().to_numpy()] * asked.to_numpy()[:, None]
    with np.errstate(all="ignore"):
        variance = (excess**2).groupby(by).sum().to_numpy() * people / (people - 1) / total**2
        effective = np.where(share * (1 - share) > 0, np.minimum(share * (1 - share) / variance, total), people)
        effective *= (special.stdtrit(total - 1, 0.975) / special.stdtrit(people - 1, 0.975)) ** 2
    low, high = interval(share, effective)
    return share, np.where(people > 1, low, np.nan), np.where(people > 1, high, np.nan)


def observed_choices(trials: Trials) -> list[pd.DataFrame]:
    """The test items' choice proportions, and the low and high ends of their intervals. Timeouts are left out."""
    return [labelled(trials, table) for table in pooled_shares(choice_counts(trials), "item")]


def training_stretch(feedback: NDArray[np.int32], person: NDArray[np.intp]) -> tuple[NDArray[np.intp], int]:
    """For each trial, which stretch of that person's feedback trials it is in (or NONE), and a stretch's length."""
    taught = feedback != NONE
    number = pd.Series(taught).groupby(person).cumsum().to_numpy() - 1
    length = -(-(int(number.max()) + 1) // CURVE_POINTS) or 1
    return np.where(taught, number // length, NONE), length


def learning_curve(trials: Trials) -> pd.DataFrame:
    """How often the response was the outcome that followed."""
    stretch, length = training_stretch(trials.sequences.feedback, trials.person)
    correct = trials.response == trials.sequences.feedback
    rows = pd.DataFrame({"stretch": stretch, "person": trials.person, "correct": correct, "wrong": ~correct})
    counts = rows[(stretch != NONE) & (trials.response != NONE)].groupby(["stretch", "person"]).sum()
    people = counts.groupby("stretch").size()
    share, low, high = (table[:, 0] for table in pooled_shares(counts, "stretch"))
    columns = {"from trial": people.index * length + 1, "people": people, "correct": share, "low": low, "high": high}
    return pd.DataFrame(columns).set_index("from trial")


class Conflict(NamedTuple):
    item: int
    common: str
    rare: str


def conflict_items(counts: CueCounts, items: Sequence[Item]) -> list[Conflict]:
    """Items that set the perfect cue of a common outcome against that of a rare one with which it shares a cue."""
    seen_with: dict[str, set[str]] = {cue: set() for cue in counts.cues}
    for cue, outcome in counts.together:
        seen_with[cue].add(outcome)
    related = {frozenset(pair) for outcomes in seen_with.values() for pair in combinations(outcomes, 2)}
    found = []
    for number, item in enumerate(items):
        signals = [seen_with.get(cue, set()) for cue in item.cues]
        if [*map(len, signals)] == [1, 1] and frozenset(signals[0] | signals[1]) in related:
            rare, common = sorted(signals[0] | signals[1], key=counts.outcomes.__getitem__)
            if counts.outcomes[common] >= COMMONER * counts.outcomes[rare]:
                found.append(Conflict(number, common, rare))
    return found


def rare_advantage(table: pd.DataFrame, conflicts: Sequence[Conflict]) -> float:
    """P(rare) - P(common) on the conflict items. Above 0 is the inverse base-rate effect."""
    gaps = [table[one.rare].iloc[one.item] - table[one.common].iloc[one.item] for one in conflicts]
    return float(np.mean(gaps)) if gaps else np.nan


def effect_over_people(trials: Trials, conflicts: Sequence[Conflict]) -> dict[str, float]:
    """The mean of each person's own rare advantage, with its 95% t interval."""
    counts, outcome = choice_counts(trials), trials.sequences.outcomes.index
    pieces = [counts.xs(one.item, level="item") for one in conflicts]
    gap = pd.concat(
        [rows[outcome(one.rare)] - rows[outcome(one.common)] for rows, one in zip(pieces, conflicts, strict=True)]
    )
    each = gap.groupby("person").sum() / pd.concat(pieces).sum(axis=1).groupby("person").sum()
    margin = special.stdtrit(len(each) - 1, 0.975) * (each.std() or np.nan) / len(each) ** 0.5
    return {
        "effect": each.mean(),
        "low": max(each.mean() - margin, -1),
        "high": min(each.mean() + margin, 1),
        "people": len(each),
    }
