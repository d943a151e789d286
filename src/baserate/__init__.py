"""Which model explains how people used base rates in your experiment?

Each command is a function of the same name here. Names load when first used, which keeps start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from baserate.errors import BaserateError
from baserate.version import __version__ as __version__

if TYPE_CHECKING:
    from baserate.analysis.bayes import bayes as bayes
    from baserate.analysis.catalogue import new as new
    from baserate.analysis.comparison import compare as compare
    from baserate.analysis.explanation import explain as explain
    from baserate.analysis.fitting import fit as fit
    from baserate.analysis.leaderboard import leaderboard as leaderboard
    from baserate.analysis.model_check import check as check
    from baserate.analysis.patterns import patterns as patterns
    from baserate.analysis.planning import plan as plan
    from baserate.analysis.prediction import predict as predict
    from baserate.analysis.prediction import sweep as sweep
    from baserate.analysis.recovery import recover as recover
    from baserate.analysis.reproduction import reproduce as reproduce
    from baserate.analysis.simulation import simulate as simulate
    from baserate.analysis.summary import summary as summary
    from baserate.classifiers import CueValidityBayes as CueValidityBayes
    from baserate.classifiers import NaiveBayes as NaiveBayes
    from baserate.exports import load_result as load_result
    from baserate.models import load_model as load_model
    from baserate.probability.estimation import estimate as estimate
    from baserate.studies import load_study as load_study

_HOMES = {
    "explain": "analysis.explanation",
    "bayes": "analysis.bayes",
    "estimate": "probability.estimation",
    "NaiveBayes": "classifiers",
    "CueValidityBayes": "classifiers",
    "summary": "analysis.summary",
    "load_result": "exports",
    "leaderboard": "analysis.leaderboard",
    "check": "analysis.model_check",
    "new": "analysis.catalogue",
    "simulate": "analysis.simulation",
    "recover": "analysis.recovery",
    "patterns": "analysis.patterns",
    "plan": "analysis.planning",
    "compare": "analysis.comparison",
    "fit": "analysis.fitting",
    "load_model": "models",
    "load_study": "studies",
    "predict": "analysis.prediction",
    "reproduce": "analysis.reproduction",
    "sweep": "analysis.prediction",
}
_CALLABLE_PACKAGES = ("models", "studies")

__all__ = ["BaserateError", *_HOMES, *_CALLABLE_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _CALLABLE_PACKAGES:
        return import_module(f"baserate.{name}")
    if name in _HOMES:
        return getattr(import_module(f"baserate.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'baserate' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(__all__)
