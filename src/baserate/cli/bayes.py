"""The Bayes calculator."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import baserate
from baserate.cli.command import result_command
from baserate.cli.options import Seed, listed
from baserate.errors import BaserateError

if TYPE_CHECKING:
    from baserate.results import Result

app = typer.Typer()


def _test(help: str) -> Any:
    return typer.Option(metavar="P", help=help, rich_help_panel="A diagnostic test")


def _each(help: str, metavar: str = "A,B") -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Any number of hypotheses")


@result_command(app)
def bayes(
    prior: Annotated[str | None, _test("The base rate: 0.05, 5%, 1/20 or '1 in 20'.")] = None,
    sensitivity: Annotated[str | None, _test("p(positive | condition).")] = None,
    false_positive: Annotated[str | None, _test("p(positive | no condition).")] = None,
    specificity: Annotated[str | None, _test("p(negative | no condition), in place of --false-positive.")] = None,
    priors: Annotated[str | None, _each("One for each hypothesis. They sum to 1.")] = None,
    likelihoods: Annotated[str | None, _each("p(data | hypothesis).")] = None,
    predictions: Annotated[str | None, _each("Each hypothesis's answer for a new case.")] = None,
    names: Annotated[str | None, _each("What to call the hypotheses.")] = None,
    table: Annotated[Path | None, _each("Columns: hypothesis, prior, likelihood, prediction.", "FILE")] = None,
    results: Annotated[
        list[str] | None,
        typer.Option("--results", "--result", metavar="A,B", help="As in ++- or negative*3.", show_default="positive"),
    ] = None,
    simulate: Annotated[int | None, typer.Option(metavar="N", help="Draw N cases and count them.")] = None,
    seed: Seed = 0,
) -> "Result":
    """Apply Bayes' theorem, and show the work as a formula, as odds and as natural frequencies."""
    given = {"hypothesis": names, "prior": priors, "likelihood": likelihoods, "prediction": predictions}
    columns = {heading: values for heading, values in given.items() if values is not None}
    if columns and (table or priors is None):
        raise BaserateError("Give the hypotheses either in --table, or in --priors and the options that go with it.")
    return baserate.bayes(
        prior,
        sensitivity,
        false_positive,
        specificity=specificity,
        hypotheses=table or columns or None,
        results=listed(results),
        simulate=simulate,
        seed=seed,
    )
