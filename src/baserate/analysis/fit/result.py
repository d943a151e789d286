"""One model fitted to a target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.analysis.describe.answer_tables import TITLES
from baserate.analysis.describe.by_value import item_weights
from baserate.analysis.describe.item_tables import stacked
from baserate.analysis.fit.absolute import AbsoluteFit
from baserate.analysis.fit.known_effects import known_effects
from baserate.analysis.fit.target import Choices, Estimates, Target, TargetResult
from baserate.analysis.predict.measures import r_squared, rmsd
from baserate.analysis.predict.run import ModelResult, Run
from baserate.analysis.predict.space import Space
from baserate.engine import Model
from baserate.errors import BaserateError, require
from baserate.results import Table
from baserate.words import join_words


@dataclass(frozen=True, eq=False, repr=False)
class Fit(TargetResult, ModelResult):
    """A fit that failed has NaN for its parameters, predictions and measures."""

    NO_INTERVALS = "Intervals need n or participants in the study."

    target: Target
    space: Space
    seed: int
    estimates: Estimates  # a row for each of the target's parameter sets
    folds: Any = None  # what the target needs to score the observations that were held out
    posterior: Any = None  # where the target samples

    @property
    def model(self) -> Model:  # type: ignore[override]
        return self.space.model

    @property
    def name(self) -> str:
        return self.space.name

    @property
    def per_person(self) -> bool:
        return self.target.sets is not None

    @property
    def fitted(self) -> NDArray[np.bool_]:
        return np.isfinite(self.estimates.loss)

    @property
    def ok(self) -> bool:
        return bool(self.fitted.all())

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """Each estimate's place between its bounds."""
        return self.space.point_of(self.estimates.values)

    @cached_property
    def parameters(self) -> Any:
        """A dictionary or, where each participant has their own, a table."""
        if not self.per_person:
            return self.space.named_values(self.estimates.values[0]) if self.ok else {}
        table = pd.DataFrame(map(self.space.named_values, self.estimates.values), self.target.sets)
        table[~self.fitted] = np.nan
        return table

    @cached_property
    def attention(self) -> pd.DataFrame:
        """Where each dimension has a sensitivity: their shares of the sum, with a row for each parameter set."""
        own = {
            n: one.dimension
            for n, one in enumerate(self.model.parameters)
            if one.dimension and one.declared_as == "sensitivity"
        }
        table = pd.DataFrame(self.estimates.values[:, list(own)], self.target.sets, list(own.values()))
        return table.div(table.sum(axis=1), axis=0) if len(own) > 1 and self.ok else pd.DataFrame()

    @cached_property
    def each_on_bounds(self) -> list[list[str]]:
        return [self.space.on_bounds(x) if ok else [] for x, ok in zip(self.points, self.fitted, strict=True)]

    @property
    def on_bounds(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.each_on_bounds for name in names))

    @cached_property
    def choices(self) -> list[Choices]:
        return self.target.choices(self)

    def _choices(self, which: str) -> Any:
        tables = {one.study.name: getattr(one, which) for one in self.choices}
        first = next(iter(tables.values()))
        return first if len(tables) == 1 or first is None else pd.concat(tables, names=["study"])

    @property
    def observed(self) -> pd.DataFrame:
        return self._choices("observed")

    @property
    def predicted(self) -> pd.DataFrame:
        return self._choices("predicted")

    @property
    def held_out(self) -> pd.DataFrame | None:
        return self._choices("held_out")

    @property
    def r2(self) -> float:
        cells = [(one.predicted.to_numpy().ravel(), one.observed.to_numpy().ravel()) for one in self.choices]
        return r_squared(*map(np.concatenate, zip(*cells, strict=True)))

    @property
    def rmsd(self) -> float:
        """Of several studies, the mean of their own."""
        cells = [(one.predicted.to_numpy(), one.observed.to_numpy(), one.study.trials) for one in self.choices]
        return float(np.mean([rmsd(ours, theirs, item_weights(trials)) for ours, theirs, trials in cells]))

    @cached_property
    def absolute_fit(self) -> AbsoluteFit | None:
        """Whether people's choices are within what this model would produce at their sample size."""
        return self.target.absolute_fit(self) if self.ok and np.isfinite(self.rmsd) else None

    def adequacy(self, name: str) -> list[str]:
        """`absolute_fit` in sentences, about the model by that name."""
        if not self.ok:
            return []
        return self.absolute_fit.sentences(name) if self.absolute_fit else [self.target.UNCHECKED]

    @cached_property
    def known_effects(self) -> list[dict[str, Any]]:
        """The inverse base-rate effect, and those that the study declares: people's size, and this model's."""
        return known_effects(self.run) if self.ok and len(self.studies) <= 1 and np.isfinite(self.rmsd) else []

    @property
    def effect_tables(self) -> list[Table]:
        rows = [
            (one["effect"], ", ".join(one["items"]), who, *one[key].values())
            for one in self.known_effects
            for who, key in (("people", "people"), (self.name, "model"))
        ]
        table = pd.DataFrame(rows, columns=["effect", "items", "source", "size", "low", "high"])
        title, signed = "Effects, with 95% intervals", dict.fromkeys(["size", "low", "high"], "+z.2f")
        return [Table("known_effects", title, table.set_index(["effect", "items"]), formats=signed)] if rows else []

    @cached_property
    def measures(self) -> dict[str, float]:
        return {"free_parameters": self.space.size, **self.target.measures(self)}

    def _of_trials(self, value: Any, what: str) -> Any:
        if value is None:
            raise BaserateError(f"Only a fit to each participant's trials has {what}.")
        return value

    @property
    def log_likelihood(self) -> float:
        return self._of_trials(self.measures.get("log_likelihood"), "a likelihood")

    @property
    def aic(self) -> float:
        return self._of_trials(self.measures.get("aic"), "an AIC")

    @property
    def bic(self) -> float:
        return self._of_trials(self.measures.get("bic"), "a BIC")

    @cached_property
    def participants(self) -> pd.DataFrame:
        return self._of_trials(self.target.set_table(self), "participants")

    @cached_property
    def runs(self) -> list[Run]:
        return self.target.runs(self)

    @property
    def run(self) -> Run:
        return self.runs[0]

    def intervals(self) -> pd.DataFrame | None:
        """95% intervals on the parameters, and whether the data pin each one down."""
        return None if self._intervals is None else self._intervals.copy()

    @cached_property
    def _intervals(self) -> pd.DataFrame | None:
        return self.target.intervals(self)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Of the predictors of a hierarchical fit."""
        return self.target.effects(self)

    @property
    def inference_data(self) -> Any:
        """The posterior's draws, as an ArviZ object."""
        require("posterior", "arviz")
        return self.target.draws(self)

    @property
    def headline(self) -> str:
        return " ".join(filter(None, [self.target.doubt(self), self.target.finding(self), super().headline]))

    @cached_property
    def cautions(self) -> list[str]:
        count, found = len(self.fitted), []

        def whose(flags: Any) -> str:
            return f" for {np.sum(flags)} of {count}" if self.per_person else ""

        if not self.ok:
            found.append(f"the fit failed{whose(~self.fitted)}: {self.model.fails_when}.")
        elif self.folds is not None and np.isnan(self.target.loss(self)):
            found.append(f"it failed on held-out data, so it is not ranked: {self.model.fails_when}.")
        if self.on_bounds:
            names = join_words(self.on_bounds, "and" if count == 1 else "or")
            found.append(f"{names} ended on a bound{whose(list(map(bool, self.each_on_bounds)))}.")
        if (unsure := ~self.estimates.starts_agree & self.fitted).any():
            found.append(f"the independent searches disagree{whose(unsure)}, so a better fit may exist.")
        return [f"{self.name}: {caution}" for caution in (*found, *self.target.cautions(self))]

    def tidy(self) -> pd.DataFrame:
        if not self.per_person:
            return super().tidy()
        return pd.concat([self.participants, self.parameters], axis=1).reset_index().assign(model=self.name)

    def parts(self) -> list[str | Table]:
        tables: list[str | Table] = []
        for (study, observed, predicted, _), run in zip(self.choices, self.runs, strict=True) if self.ok else ():
            which = f" {study.name}" if len(self.studies) > 1 else ""
            if (study.observed or study.trials) and len(observed):
                rows = stacked({"observed": observed, self.name: predicted})
                tables.append(Table(f"choices{which}", f"Observed and predicted choices{which and ':'}{which}", rows))
            tables += [Table(name, TITLES[name], table) for name, table in run.answers.items()]
            if run.curve is not None:
                tables.append(Table(f"learning_curve{which}", f"Learning curve{which and ':'}{which}", run.curve))
        if len(self.attention):
            tables.insert(0, Table("attention", "Attention weights", self.attention))
        check = self.adequacy(self.name)
        if self.ok and np.isfinite(self.target.noise_ceiling):
            check.append(f"The noise ceiling is RMSD {self.target.noise_ceiling:.3f}.")
        parts = (
            self.target.doubt(self),
            *self.target.fit_parts(self, [*tables, *self.effect_tables]),
            " ".join(check),
            "\n".join(self.cautions),
        )
        return [part for part in parts if part != ""]

    def _facts(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "seed": self.seed,
            "status": "ok" if self.ok else "failed",
            **self.measures,
            "cautions": [*filter(None, [self.target.doubt(self)]), *self.cautions],
            "absolute_fit": self.absolute_fit and self.absolute_fit.facts(),
            "noise_ceiling": self.target.noise_ceiling,
            "known_effects": self.known_effects,
            **self.target.fit_facts(self),
            **({"attention": self.attention.to_dict("records")} if len(self.attention) else {}),
        }
