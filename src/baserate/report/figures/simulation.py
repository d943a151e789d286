"""Simulated participants are drawn as real ones are."""

from baserate.analysis.simulation import Simulation
from baserate.report.drawing import Panel
from baserate.report.figures import choices


def panels(result: Simulation) -> dict[str, Panel]:
    return choices.panels(result.summary)
