"""A target is what a model is fitted to: observations, a loss, a map from rows to parameter sets, and folds.

`Fit`, `Comparison` and the report ask a target for what they need. They never ask which kind it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from baserate.analysis.describe.study_result import StudyResult
from baserate.analysis.fit.absolute import AbsoluteFit
from baserate.analysis.predict.run import Run
from baserate.analysis.predict.space import Space
from baserate.engine import Model
from baserate.errors import BaserateError
from baserate.results import Table
from baserate.running.workers import Workers
from baserate.studies import Study

if TYPE_CHECKING:
    from baserate.analysis.fit.result import Fit

CEILING = "(noise ceiling)"


@dataclass(frozen=True, eq=False)
class Estimates:
    """What a search found. Each array has a row for each problem: a person, a table, or a fold of either."""

    values: NDArray[np.float64]  # as the engine takes them
    loss: NDArray[np.float64]  # infinite where the fit failed
    starts_agree: NDArray[np.bool_]  # whether two independent searches ended equally well

    def rows(self, index: Any) -> Self:
        return type(self)(*(getattr(self, one.name)[index] for one in fields(self)))

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(piece, one.name) for piece in pieces]) for one in fields(cls)))

    @classmethod
    def best_of(cls, rivals: Sequence[Self]) -> Self:
        """Problem by problem. The first keeps its place in a tie."""
        count, winner = len(rivals[0].loss), np.argmin([one.loss for one in rivals], axis=0)
        return cls.joined(rivals).rows(winner * count + np.arange(count))


class Choices(NamedTuple):
    """One study's choice proportions."""

    study: Study
    observed: pd.DataFrame
    predicted: pd.DataFrame
    held_out: pd.DataFrame | None = None  # each row as predicted by a fit that did not see it


class Measure(NamedTuple):
    """How a target ranks models, and how that is put into words."""

    key: str  # the measure that decides
    name: str
    predicts: str  # "MODEL predicts … best"
    among: str  # "… it is too close to call"
    title: str  # of the ranking
    columns: dict[str, tuple[str, str]]  # the ranking's measures, each with its heading and its format
    drawn: tuple[str, str, str]  # the columns to plot: a distance where lower is better, its error, and the axis label
    note: str = ""


class Target(ABC):
    INTERVALS: ClassVar[str]  # the title of `intervals`
    UNCHECKED: ClassVar[str]  # why `absolute_fit` may be None

    studies: tuple[Study, ...]

    # Fitting

    @abstractmethod
    def space(self, model: Model, fixed: Mapping[str, float] | None = None, apart: Sequence[str] = ()) -> Space:
        """The parameters that are searched."""

    @abstractmethod
    def fit(self, spaces: Sequence[Space], seed: int, workers: Workers, *, hold_out: bool) -> list["Fit"]:
        """Fit each space to all the observations and, if asked, to each fold."""

    @property
    def sets(self) -> pd.Index | None:
        """Whose each parameter set is. None if one fit serves all the observations."""
        return None

    # One fit

    @abstractmethod
    def choices(self, fit: "Fit") -> list[Choices]:
        """For each study."""

    @abstractmethod
    def runs(self, fit: "Fit") -> list[Run]:
        """The fitted model on each study."""

    @abstractmethod
    def measures(self, fit: "Fit") -> dict[str, float]:
        """How well it fits, and how well it predicts if it has folds."""

    @abstractmethod
    def intervals(self, fit: "Fit") -> pd.DataFrame | None:
        """Of the parameters, with whether the data pin each one down."""

    @abstractmethod
    def absolute_fit(self, fit: "Fit") -> AbsoluteFit | None:
        """Whether the choices are within what the model would produce. None where that cannot be simulated."""

    @property
    @abstractmethod
    def noise_ceiling(self) -> float:
        """The RMSD that the true probabilities would have, from the sampling of responses alone; or NaN."""

    @abstractmethod
    def fit_parts(self, fit: "Fit", choices: list[str | Table]) -> list[str | Table]:
        """How a fit is shown, around the tables of its choices."""

    @abstractmethod
    def fit_facts(self, fit: "Fit") -> dict[str, Any]:
        """What a saved fit holds beyond its measures."""

    def set_table(self, fit: "Fit") -> pd.DataFrame | None:
        """How each parameter set fared."""
        return None

    def doubt(self, fit: "Fit") -> str:
        """Why the fit's numbers cannot be trusted yet, if that is so. It is said before anything else."""
        return ""

    def cautions(self, fit: "Fit") -> list[str]:
        """What else a reader of this method's fit should know."""
        return []

    def finding(self, fit: "Fit") -> str:
        """What the fit says about the user's predictors."""
        return ""

    def effects(self, fit: "Fit") -> pd.DataFrame:
        return pd.DataFrame()

    def extra_tables(self, fit: "Fit") -> list[Table]:
        """About the parameters, beyond their estimates."""
        return []

    def draws(self, fit: "Fit") -> Any:
        raise BaserateError('Only a fit with method="hierarchical" or "posterior" has draws.')

    # Several fits, best first

    @property
    @abstractmethod
    def measure(self) -> Measure: ...

    @abstractmethod
    def held_out(self, fit: "Fit") -> pd.Series:
        """The score of each item, study or person, from the folds that did not see it."""

    @abstractmethod
    def loss(self, fit: "Fit") -> float:
        """Held out, so that lower is better. NaN if the model failed."""

    @abstractmethod
    def against(self, fit: "Fit", other: "Fit") -> float:
        """The p of the difference between two models' held-out scores."""

    @abstractmethod
    def margin(self, best: "Fit", second: "Fit") -> str:
        """By how much the best model leads, as the end of a sentence."""

    def too_few(self) -> str:
        """Why no difference can be reliable, if that is so."""
        return ""

    def standings(self, ranked: list["Fit"]) -> dict[str, Any]:
        """Measures that depend on the rivals too, each with a value for every model."""
        return {}

    def baseline(self) -> dict[str, float]:
        """The measures of pure guessing, where they are shown."""
        return {}

    def yardsticks(self) -> dict[str, dict[str, float]]:
        """Further rows for the ranking, by their labels: what the models' measures should be set against."""
        return {}

    def remarks(self, ranked: list["Fit"], measures: pd.DataFrame) -> list[str]:
        """What the verdict adds after naming the winner."""
        return []

    def breakdown(self, ranked: list["Fit"]) -> list[Table]:
        """The ranking study by study, or person by person."""
        return []

    def comparison_facts(self, ranked: list["Fit"]) -> dict[str, Any]:
        return {}

    # Words

    @property
    def title(self) -> str:
        return self.studies[0].title if len(self.studies) == 1 else f"{len(self.studies)} studies"

    @property
    def description(self) -> str:
        return self.title

    @abstractmethod
    def methods(self, fits: list["Fit"]) -> list[str]:
        """Sentences for a methods section. The first continues "The model was …"."""


class TargetResult(StudyResult):
    """A result whose studies are those of its target."""

    target: Target

    @property
    def studies(self) -> tuple[Study, ...]:
        return self.target.studies

    @property
    def study(self) -> Study:  # type: ignore[override]
        return self.studies[0]
