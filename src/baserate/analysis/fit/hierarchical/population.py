"""The target for --method hierarchical: people's trials, with a population that their parameters come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from baserate.analysis.fit.hierarchical import saved_draws, summaries
from baserate.analysis.fit.hierarchical.layout import EFFECT_SD, Layout, parameter_sets
from baserate.analysis.fit.hierarchical.leave_one_out import HIGH_K, pointwise
from baserate.analysis.fit.hierarchical.predictors import EVERY, Formulas
from baserate.analysis.fit.hierarchical.sampling import ESS, R_HAT, SWEEPS, Posterior, sample_posteriors
from baserate.analysis.fit.people import People
from baserate.analysis.fit.result import Fit
from baserate.analysis.fit.target import Estimates, Measure
from baserate.analysis.predict.run import Run
from baserate.analysis.predict.space import Space
from baserate.errors import BaserateError, check_whole, suggest
from baserate.results import Table
from baserate.running.workers import Workers
from baserate.studies import Study
from baserate.words import counted, join_words

FEWEST_PEOPLE = 3
PREDICTIVE_DRAWS = 256


@dataclass(frozen=True, eq=False, kw_only=True)
class Sampled(People):
    """What the two methods that sample share."""

    formulas: Formulas
    sweeps: int = SWEEPS

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("sweeps", self.sweeps, 20, 10**7)

    @cached_property
    def _sets(self) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        return parameter_sets(self.formulas, self.scored.trials)

    @property
    def study(self) -> Study:
        trials = self.scored.trials
        sequences = replace(trials.sequences, parameter_set=self._sets[0])
        return replace(self.studies[0], trials=replace(trials, sequences=sequences))

    def _layout(self, space: Space) -> Layout:
        if not space.size:
            raise BaserateError(f"Every parameter of {space.name} is fixed, so there is no posterior. Leave one free.")
        return Layout.of(space, self.formulas, self._sets[1])

    def _sample(self, spaces: Sequence[Space], seed: int, workers: Workers) -> list[Posterior]:
        layouts, sequences = list(map(self._layout, spaces)), self.study.trials.sequences  # type: ignore[union-attr]
        likelihoods = [replace(self.scored.likelihood(space), sequences=sequences) for space in spaces]
        return sample_posteriors(layouts, likelihoods, self.sweeps, seed, workers)

    def draws(self, fit: Fit) -> Any:
        return summaries.as_arviz(fit.posterior, self.sets)

    def doubt(self, fit: Fit) -> str:
        posterior = fit.posterior
        if posterior.converged or not fit.ok:
            return ""
        return (
            f"{fit.name} has NOT CONVERGED after {posterior.sample.sweeps:,} sweeps: R-hat is "
            f"{posterior.r_hat.max():.2f} and the effective sample size {posterior.ess.min():.0f}, where at most "
            f"{R_HAT} and at least {ESS} are needed. Do not report its numbers. To go on from here, run the same "
            f"command with --sweeps {3 * posterior.sample.sweeps}."
        )

    def cautions(self, fit: Fit) -> list[str]:
        sample = fit.posterior.sample
        if not (fit.ok and sample.warm and sample.chaotic.any()):
            return []
        return [
            f"its likelihood is jagged for {sample.chaotic.sum()} of {len(sample.chaotic)} people. Chains can agree "
            "and still miss a narrow peak, so check that another --seed leads to the same conclusions."
        ]

    def _diagnostics(self, fit: Fit) -> dict[str, Any]:
        posterior = fit.posterior
        found = {"r_hat": posterior.r_hat.max(), "ess": posterior.ess.min(), "sweeps": posterior.sample.sweeps}
        return {"converged": posterior.converged, "diagnostics": {**found, "chains": len(posterior.population)}}

    def _sampled_by(self, fits: list[Fit]) -> str:
        worst = max(fit.posterior.r_hat.max() for fit in fits), min(fit.posterior.ess.min() for fit in fits)
        return (
            f"Posteriors were sampled by at least {min(len(fit.posterior.population) for fit in fits)} Markov chains "
            "that started from the prior, with the first third of each as warm-up. The highest R-hat was "
            f"{worst[0]:.2f}, and the lowest effective sample size {worst[1]:.0f} (Vehtari et al., 2021)."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Population(Sampled):
    """The log likelihood is that of the posterior's mean prediction, and `folds` are leave-one-out."""

    METHOD = "hierarchical"
    INTERVALS = "The population's median, with its 95% interval"

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.scored.counts) < FEWEST_PEOPLE:
            raise BaserateError(
                f"A hierarchical fit needs at least {FEWEST_PEOPLE} participants. Use --method posterior."
            )

    def fit(self, spaces: Sequence[Space], seed: int, workers: Workers, *, hold_out: bool) -> list[Fit]:
        free = dict.fromkeys(one.name for space in spaces for one in space.free)
        for name in self.formulas.terms.keys() - {EVERY, *free}:
            raise BaserateError(f"'{name}' is not a free parameter here, so it has no effects. {suggest(name, free)}")
        fits = []
        for space, posterior in zip(spaces, self._sample(spaces, seed, workers), strict=True):
            each = pointwise(posterior, seed, workers, hold_out=hold_out and not posterior.sample.failed.any())
            fitted, held_out = (np.bincount(self.scored.person, one) for one in each[:2])
            own = [posterior.layout.spreads.index((one.name, ())) for one in space.free]
            values = space.values(ndtr(np.median(posterior.draws()[..., own], axis=1)))
            estimates = Estimates(
                values, np.where(posterior.sample.failed, np.inf, -fitted), np.ones(len(values), bool)
            )
            posterior = replace(posterior, refitted=int((each.pareto_k > HIGH_K).sum()))
            fits.append(Fit(self, space, seed, estimates, held_out if hold_out else None, posterior))
        return fits

    def runs(self, fit: Fit) -> list[Run]:
        """A median of draws can lie off a curved ridge and predict badly, so predictions are averaged over draws."""
        draws = fit.posterior.layout.values(fit.posterior.draws(PREDICTIVE_DRAWS))
        return [Run(self.study, fit.model, fit.estimates.values, fit.seed, draws=draws, response=fit.space.response)]

    def _each(self, fit: Fit) -> dict[str, NDArray[np.float64]]:
        return super()._each(fit) | {"bic": np.full(len(self.sets), np.nan)}  # a prior leaves no count of parameters

    def measures(self, fit: Fit) -> dict[str, float]:
        found = {"aic": np.nan, "r_hat": fit.posterior.r_hat.max()}
        return super().measures(fit) | found | ({} if fit.folds is None else {"refitted": fit.posterior.refitted})

    def baseline(self) -> dict[str, float]:
        return {name: value for name, value in super().baseline().items() if name not in ("aic", "bic")}

    def set_table(self, fit: Fit) -> pd.DataFrame:
        return super().set_table(fit).drop(columns=["bic", "starts_agree"])

    def intervals(self, fit: Fit) -> pd.DataFrame:
        return summaries.population_table(fit.posterior)[["estimate", "low", "high"]]

    def effects(self, fit: Fit) -> pd.DataFrame:
        rows = summaries.effect_rows(fit.posterior)
        return pd.DataFrame(rows).set_index(["parameter", "term"]) if rows else pd.DataFrame()

    def finding(self, fit: Fit) -> str:
        if not fit.posterior.converged or (effects := self.effects(fit)).empty:
            return ""
        clear = effects[(effects["low"] > 0) | (effects["high"] < 0)]
        sentences = []
        for (parameter, term), row in zip(clear.index, clear.to_dict("records"), strict=True):
            kind = "ratio" if np.isfinite(row.get("ratio", np.nan)) else "difference"
            sentences.append(
                f"{parameter} depends on {term}, by a {kind} of {row[kind]:.3g} (95% interval "
                f"{row[f'{kind}_low']:.3g} to {row[f'{kind}_high']:.3g})."
            )
        if rest := len(effects) - len(clear):
            if sentences:
                which = f"the other {counted(rest, 'effect')}"
            else:
                which = f"all {rest} effects" if rest > 1 else "the effect"
            sentences.append(
                f"For {which}, the 95% interval includes no difference, which does not show that there is none."
            )
        return " ".join(sentences)

    def extra_tables(self, fit: Fit) -> list[Table]:
        posterior, effects, levels = fit.posterior, self.effects(fit), summaries.level_rows(fit.posterior)
        shown = {"estimate": "median", "low": "2.5%", "high": "97.5%", "people_low": "5% of people below"}
        shown |= {"people_high": "5% above", "spread": "spread (probit SD)"}
        population = summaries.population_table(posterior)[list(shown)].rename(columns=shown)
        tables = [
            Table("population", "The population: its median with a 95% interval, and its spread", population, None)
        ]
        if not effects.empty:
            sized = pd.DataFrame(
                {"probit": _with_interval(effects, "mean", ""), "P(sign)": effects["probability_of_sign"]}
            )
            sized = sized.assign(
                **{
                    kind: _with_interval(effects, kind, f"{kind}_")
                    for kind in ("difference", "ratio")
                    if kind in effects
                }
            )
            tables.insert(
                0, Table("effects", "Effects with 95% intervals, in probits and on the parameter's own scale", sized)
            )
        if levels:
            table = pd.DataFrame(levels).set_index(["parameter", "level"]).rename(columns=shown)
            tables.append(Table("levels", "The median at each level, with its 95% interval", table, None))
        return tables

    def fit_parts(self, fit: Fit, choices: list[str | Table]) -> list[str | Table]:
        *opening, people = super().fit_parts(fit, [])[: -1 if fit.ok else None]
        if not fit.ok:
            return opening
        posterior = fit.posterior
        totals = (
            f"Log likelihood {fit.log_likelihood:.1f}, averaged over draws (chance {self.scored.chance.sum():.1f}). "
            f"R-hat is at most {posterior.r_hat.max():.3f}, and the effective sample size at least "
            f"{posterior.ess.min():.0f}, after {posterior.sample.sweeps:,} sweeps."
        )
        return [*opening, *filter(None, [self.finding(fit)]), *self.extra_tables(fit), people, *choices, totals]

    def fit_facts(self, fit: Fit) -> dict[str, Any]:
        facts, population = super().fit_facts(fit), summaries.population_table(fit.posterior)
        own = summaries.person_table(fit.posterior, self.sets)
        for person in facts["participants"][: len(self.sets)]:
            person["intervals"] = own.loc[person["participant"]].to_dict("index")
        renamed = population.drop(columns=["low", "high"]).rename(
            columns={"estimate": "median", "people_low": "low", "people_high": "high"}
        )
        return {
            **self._diagnostics(fit),
            **facts,
            "intervals": self.intervals(fit).to_dict("index"),
            "population": renamed.to_dict("index"),
            "effects": summaries.effect_rows(fit.posterior),
            "levels": summaries.level_rows(fit.posterior),
            "finding": self.finding(fit),
            "draws": saved_draws.packed(fit.posterior),
        }

    @property
    def measure(self) -> Measure:
        usual = super().measure
        return usual._replace(
            title="Models ranked by how well they predict each trial when it is left out",
            columns=usual.columns | {"r_hat": ("R-hat", ".2f"), "refitted": ("refitted", ".0f")},
            note=(
                "Behind is the gap to the first model, with its standard error over people. PXP is the protected "
                f"exceedance probability. Refitted counts the trials with a Pareto k above {HIGH_K}, for which that "
                "person was sampled again without the trial."
            ),
        )

    def methods(self, fits: list[Fit]) -> list[str]:
        sentences = [
            self._fitted_to(),
            "The probit of each parameter's place between its bounds was Normal over participants, with a "
            "Normal(0, 1) prior on its mean and a half-Normal(1) prior on its SD.",
        ]
        for name, terms in self.formulas.terms.items():
            sentences.append(
                f"{name or 'Every parameter'} was predicted by {join_words([' × '.join(one) for one in terms])}."
            )
        if self.formulas.terms:
            sentences.append(
                f"Factors were coded to sum to zero and numbers standardised, with Normal(0, {EFFECT_SD}) priors on "
                "their effects. Effects within participants varied between them."
            )
        ranked = (
            "Models were ranked by leave-one-out log likelihood with Pareto smoothing (Vehtari et al., 2017); where "
            f"Pareto k exceeded {HIGH_K}, the participant was sampled again without that trial."
        )
        return [*sentences, self._sampled_by(fits), *([] if fits[0].folds is None else [ranked, self._compared_by()])]


def _with_interval(table: pd.DataFrame, estimate: str, prefix: str) -> list[str]:
    rows = table[[estimate, f"{prefix}low", f"{prefix}high"]].to_numpy()
    return ["–" if np.isnan(row[0]) else "{:.3g} [{:.3g}, {:.3g}]".format(*row) for row in rows]
