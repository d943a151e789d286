"""The built-in models. Each file here declares one, and is found without a list to edit."""

import importlib
import pkgutil
from functools import cache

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
