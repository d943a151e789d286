"""Frey and Fisher's two models as scikit-learn classifiers."""

from baserate import errors

errors.require("sklearn", "sklearn")

from baserate.classifiers.estimators import CueValidityBayes, NaiveBayes  # noqa: E402

__all__ = ["CueValidityBayes", "NaiveBayes"]
