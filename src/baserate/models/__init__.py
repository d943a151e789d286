"""The built-in models. Each file here declares one, and is found without a list to edit."""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache

from baserate.callable_package import make_callable
from baserate.engine import Model
from baserate.errors import BaserateError, suggest


@cache
def builtin_models() -> dict[str, Model]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    declared = [value for module in modules for value in vars(module).values() if isinstance(value, Model)]
    return {model.name: model for model in sorted(declared, key=lambda model: model.name)}


def load_model(model: str | Model) -> Model:
    if isinstance(model, Model):
        return model
    name = model.strip().lower().replace("_", "-")
    if name not in builtin_models():
        raise BaserateError(f"There is no model '{model}'. {suggest(name, builtin_models())}")
    return builtin_models()[name]


def load_models(models: str | Sequence[str | Model] | None) -> list[Model]:
    """The models in a list, or in names separated by commas. None gives all that are built in."""
    if models is None:
        return list(builtin_models().values())
    listed = [name for name in models.split(",") if name.strip()] if isinstance(models, str) else models
    loaded = list(dict.fromkeys(map(load_model, listed)))
    names = [model.name for model in loaded]
    if not names:
        raise BaserateError(f"No model is named. {suggest('', builtin_models())}")
    if twice := [name for name in names if names.count(name) > 1]:
        raise BaserateError(f"Two different models are called '{twice[0]}'. Give each its own name.")
    return loaded


make_callable(__name__)
