"""`baserate.studies` and `baserate.models` are packages, and also the functions behind two commands."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _Catalogue(ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        function = getattr(import_module("baserate.analysis.catalogue"), self.__name__.rpartition(".")[2])
        return function(*arguments, **options)


def make_callable(package: str) -> None:
    sys.modules[package].__class__ = _Catalogue
