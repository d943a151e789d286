"""`studies` and `models`: what is built in."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from baserate.engine import Model
from baserate.models import ModelSource, load_models
from baserate.results import Result, Table
from baserate.studies import Study, builtin_names, load_study


@dataclass(frozen=True, eq=False, repr=False)
class StudyList(Result):
    studies: list[Study]

    def parts(self) -> list[str | Table]:
        table = pd.DataFrame(self._facts()["studies"], dtype=object).set_index("name").drop(columns="citation")
        return [Table("studies", "Built-in studies", table)]

    def _facts(self) -> dict[str, Any]:
        return {
            "studies": [
                {
                    "name": study.name,
                    "title": study.title,
                    "citation": study.citation,
                    "participants": study.participants,
                    "items": len(study.design.items) if study.design else None,
                }
                for study in self.studies
            ]
        }


@dataclass(frozen=True, eq=False, repr=False)
class ModelList(Result):
    models: list[Model]

    def parts(self) -> list[str | Table]:
        if len(self.models) == 1:
            return describe(self.models[0])
        rows = [(model.name, len(model.free), model.idea) for model in self.models]
        table = pd.DataFrame(rows, columns=["name", "free parameters", "idea"]).set_index("name")
        return [Table("models", "Built-in models", table), "For one model's parameters: baserate models NAME"]

    def _facts(self) -> dict[str, Any]:
        return {
            "models": [
                {
                    "name": model.name,
                    "idea": model.idea,
                    "citation": model.citation,
                    "notes": model.notes,
                    "parameters": [asdict(parameter) for parameter in model.free],
                    "fixed": dict(model.fixed),
                }
                for model in self.models
            ]
        }


def describe(model: Model) -> list[str | Table]:
    rows = [
        (
            one.name,
            one.symbol,
            one.meaning,
            model.defaults[one.name],
            "not fitted" if one.name in model.fixed else f"{one.range}, {one.scale}",
        )
        for one in model.parameters
    ]
    table = pd.DataFrame(rows, columns=["parameter", "symbol", "meaning", "default", "fitted within"])
    prose = [text for text in (f"{model.name}: {model.idea}", model.citation, model.notes) if text]
    return [*prose, Table("parameters", "Parameters", table.set_index("parameter"), None)]


def studies() -> StudyList:
    return StudyList([load_study(name) for name in builtin_names()])


def models(model: ModelSource | None = None) -> ModelList:
    """List the built-in models, or describe one."""
    return ModelList(load_models(None if model is None else [model]))
