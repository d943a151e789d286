"""Ranking models on each participant's trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.analysis.behaviour import rare_advantage
from baserate.analysis.group_selection import check_prior_count, select
from baserate.analysis.hierarchical import HierarchicalEstimates
from baserate.analysis.item_tables import stacked
from baserate.analysis.likelihood import Likelihood
from baserate.analysis.randomness import stream
from baserate.analysis.runnable import left_out, runnable
from baserate.analysis.space import Space
from baserate.analysis.study_result import StudyResult
from baserate.analysis.summary import Summary, conflicts_of
from baserate.analysis.trial_fit import METHODS, Scored, TrialFit, fit_trials
from baserate.analysis.workers import Workers
from baserate.engine import Model
from baserate.errors import BaserateError
from baserate.results import Table
from baserate.studies import NONE, Study
from baserate.words import join_words

FOLDS = 3
DECISIVE = 0.95  # protected exceedance
LEADERS = 3


def criterion(fit: TrialFit) -> float:
    """What models are ranked by. A hierarchical fit has the parameters of the group, not those of each person."""
    return fit.estimates.integrated_bic if isinstance(fit.estimates, HierarchicalEstimates) else fit.bic


def log_evidence(fit: TrialFit) -> NDArray[np.float64]:
    return fit.estimates.columns.get("log_evidence", -fit.each_bic / 2)


@dataclass(frozen=True, eq=False, repr=False)
class TrialComparison(StudyResult):
    FIGURES = "comparison"

    study: Study
    seed: int
    method: str
    prior_count: float
    scored: Scored
    fits: dict[str, TrialFit]  # by model name: best first, and those that failed last
    held_out: pd.DataFrame  # each participant's log likelihood on trials that their fit did not see
    not_run: dict[str, str]  # the reason for each model

    @property
    def ranked(self) -> list[TrialFit]:
        return [fit for fit in self.fits.values() if fit.ok]

    @property
    def ok(self) -> bool:
        return bool(self.ranked)

    @property
    def criterion_name(self) -> str:
        return "BIC" if self.method == "ml" else "integrated BIC"

    @cached_property
    def evidence(self) -> pd.DataFrame:
        return pd.DataFrame({fit.model.name: log_evidence(fit) for fit in self.ranked}, self.held_out.index)

    @cached_property
    def best_models(self) -> pd.DataFrame:
        """Each participant's best model, its lead over their next best, and whether it beats guessing."""
        ordered = np.sort(self.evidence.to_numpy(), axis=1)
        conditions = self.scored.trials.conditions
        columns = {
            **({"condition": conditions} if any(conditions) else {}),
            "best_model": self.evidence.idxmax(axis=1),
            "log_evidence_lead": ordered[:, -1] - ordered[:, -2] if ordered.shape[1] > 1 else np.nan,
            "beats_chance": ordered[:, -1] > self.scored.chance,
        }
        return pd.DataFrame(columns, self.evidence.index)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """A row for each model that did not fail."""
        selection = select(self.evidence.to_numpy(), self.prior_count)
        conflicts = conflicts_of(Study("", "", trials=self.scored.trials))
        columns = {
            "free_parameters": [fit.space.size for fit in self.ranked],
            "log_likelihood": [fit.log_likelihood for fit in self.ranked],
            "aic": [fit.aic for fit in self.ranked],
            "bic": [fit.bic for fit in self.ranked],
            **({} if self.method == "ml" else {"integrated_bic": list(map(criterion, self.ranked))}),
            "held_out_log_likelihood": self.held_out[self.evidence.columns].sum(skipna=False),
            "best_for": self.best_models["best_model"].value_counts().reindex(self.evidence.columns, fill_value=0),
            "population_share": selection.shares,
            "protected_exceedance": selection.protected_exceedance,
            "test_rmsd": [fit.rmsd for fit in self.ranked],
            "rare_advantage": [rare_advantage(fit.predicted, conflicts) for fit in self.ranked],
        }
        return pd.DataFrame(columns, self.evidence.columns).rename_axis("model")

    @cached_property
    def chance(self) -> dict[str, float]:
        total = float(self.scored.chance.sum())
        return {"log_likelihood": total, "aic": -2 * total, "bic": -2 * total, "held_out_log_likelihood": total}

    @property
    def ranking(self) -> pd.DataFrame:
        headings = {
            "free_parameters": "free",
            "log_likelihood": "log L",
            "aic": "AIC",
            "bic": "BIC",
            "integrated_bic": "iBIC",
            "held_out_log_likelihood": "held-out log L",
            "best_for": "best for",
            "protected_exceedance": "PXP",
            "test_rmsd": "test RMSD",
            "rare_advantage": "rare − common",
        }
        table = self.measures.reindex([*self.fits, "(chance)"])
        table.loc["(chance)", ["free_parameters", *self.chance]] = [0, *self.chance.values()]
        return table.filter(list(headings)).dropna(axis=1, how="all").rename(columns=headings)

    @property
    def winners(self) -> dict[str, str]:
        """The best model by each measure."""
        measures = self.measures
        scores = {
            "AIC": -measures["aic"],
            "held-out likelihood": measures["held_out_log_likelihood"],
            "protected exceedance": measures["protected_exceedance"],
            "test proportions": -measures["test_rmsd"],
        }
        others = {name: str(score.idxmax()) for name, score in scores.items() if score.notna().any()}
        return {self.criterion_name: self.ranked[0].model.name, **others}

    @property
    def verdict(self) -> str:
        if not self.ranked:
            return "No model could be fitted."
        best, row = self.ranked[0].model.name, self.measures.iloc[0]
        if len(self.ranked) == 1:
            sentences = [f"Only {best} was fitted."]
        else:
            gap, sure = criterion(self.ranked[1]) - criterion(self.ranked[0]), row["protected_exceedance"]
            sentences = [
                f"{best} has the lowest {self.criterion_name}, {gap:.1f} below {self.ranked[1].model.name}, and is "
                f"best for {row['best_for']:.0f} of {len(self.evidence)} people. The probability that it is the "
                f"commonest model is {sure:.2f}{'.' if sure >= DECISIVE else ', which is not decisive.'}"
            ]
        if criterion(self.ranked[0]) >= self.chance["bic"]:
            sentences.append("No model does better than guessing.")
        if others := [model for model in dict.fromkeys(self.winners.values()) if model != best]:
            by = [
                f"{one} is best by {join_words([m for m, won in self.winners.items() if won == one])}" for one in others
            ]
            sentences.append(f"The measures disagree: {'; '.join(by)}.")
        effect = Summary(Study("", "", trials=self.scored.trials)).effect
        if effect and effect["effect"] > 0 and not effect["low"] <= 0 and row["rare_advantage"] <= 0.01:
            sentences.append(
                f"People chose the rare outcome on conflicting cues ({effect['effect']:+.2f}), but at its fitted "
                f"values {best} does not ({row['rare_advantage']:+.2f})."
            )
        return " ".join(sentences)

    def tidy(self) -> pd.DataFrame:
        tables = [
            fit.tidy().assign(held_out_log_likelihood=self.held_out[name].to_numpy()) for name, fit in self.fits.items()
        ]
        table = pd.concat(tables, ignore_index=True)
        return table[["model", *table.columns.drop("model")]]

    def parts(self) -> list[str | Table]:
        parts: list[str | Table] = [f"{self.study.title}: {self.scored.sentence}", *self.reading_notes()]
        if self.ranked:
            formats = dict.fromkeys(["PXP", "test RMSD"], ".3f") | {
                "free": ".0f",
                "best for": ".0f",
                "rare − common": "+.2f",
            }
            choices = {"observed": self.ranked[0].observed, **{fit.model.name: fit.predicted for fit in self.ranked}}
            leaders = {*self.winners.values(), *list(choices)[: LEADERS + 1]}
            best = self.best_models.rename(columns=lambda name: name.replace("_", " "))
            parts += [
                Table(
                    "ranking",
                    f"Models ranked by {self.criterion_name}",
                    self.ranking,
                    1,
                    formats,
                ),
                self.verdict,
                "PXP is the protected exceedance probability. Test RMSD sets predicted against observed proportions.",
                Table(
                    "choices",
                    "Observed choices at test, and the leaders' fits",
                    stacked({k: v for k, v in choices.items() if k in leaders}),
                ),
                Table("best_models", "Each participant's best model", best, 1),
            ]
        cautions = "\n".join(
            [*(caution for fit in self.fits.values() for caution in fit.cautions), *self.not_run.values()]
        )
        return [*parts, cautions] if cautions else parts

    def _facts(self) -> dict[str, Any]:
        measures = self.measures.to_dict("index") if self.ranked else {}
        unranked = {"held_out_log_likelihood": None, "protected_exceedance": None}
        return {
            "seed": self.seed,
            "method": self.method,
            "prior_count": self.prior_count,
            "verdict": self.verdict,
            "winners": self.winners if self.ranked else {},
            "not_run": left_out(self.not_run),
            "chance": self.chance,
            "models": [{**fit._facts(), **measures.get(name, unranked)} for name, fit in self.fits.items()],
            "participants": self.best_models.reset_index().to_dict("records") if self.ranked else [],
        }


def deal_folds(scored: Scored, seed: int) -> NDArray[np.intp]:
    """Deal each person's responses to the folds in turn, cue set by cue set, so every fold has a share of each."""
    trials = scored.trials
    order = np.lexsort((trials.is_test, trials.sequences.stimulus, scored.response == NONE, trials.person))
    place = np.arange(len(order)) - trials.sequences.starts[trials.person]
    turns = stream(seed, "folds").permuted(np.tile(np.arange(FOLDS), (place.max() // FOLDS + 1, 1)), axis=1)
    fold = np.empty_like(order)
    fold[order] = turns.ravel()[place]
    return fold


def held_out_likelihoods(scored: Scored, spaces: Sequence[Space], method: str, seed: int, workers: Workers) -> NDArray:
    """(models, people). A fold's responses are hidden from the fit; its feedback is still learned."""
    fold, people = deal_folds(scored, seed), np.arange(len(scored.counts))

    def likelihoods(*, seen: bool) -> list[Likelihood]:
        responses = [np.where((fold != left_out) == seen, scored.response, np.int32(NONE)) for left_out in range(FOLDS)]
        return [Likelihood(space, scored.trials.sequences, response) for space in spaces for response in responses]

    found = METHODS[method](likelihoods(seen=True), seed, workers, quick=True)
    scores = np.array([unseen(fit.points, people) for unseen, fit in zip(likelihoods(seen=False), found, strict=True)])
    return np.where(np.isfinite(scores), scores, np.nan).reshape(len(spaces), FOLDS, -1).sum(axis=1)


def compare_trials(
    study: Study, models: Sequence[Model], method: str, prior_count: float, seed: int, workers: Workers
) -> TrialComparison:
    if method == "posterior":
        raise BaserateError(
            "Posterior samples do not rank models. Compare with --method ml or hierarchical, then fit the winner."
        )
    check_prior_count(prior_count)
    models, not_run = runnable(models, [study])
    spaces = [Space.of(model, guessing=True) for model in models]
    fits = fit_trials(study, spaces, method, seed, workers)
    scored, names = fits[0].scored, [model.name for model in models]
    held_out = pd.DataFrame(
        held_out_likelihoods(scored, spaces, method, seed, workers).T, fits[0].parameters.index, names
    )
    fits.sort(key=lambda fit: criterion(fit) if fit.ok else np.inf)
    return TrialComparison(
        study, seed, method, prior_count, scored, {fit.model.name: fit for fit in fits}, held_out, not_run
    )
