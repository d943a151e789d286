"""The command that estimates a chance or a rate."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import baserate
from baserate.cli.command import result_command
from baserate.cli.options import listed

if TYPE_CHECKING:
    from baserate.results import Result

app = typer.Typer()


@result_command(app)
def estimate(
    successes: Annotated[int | None, Option("--successes", "--heads", metavar="N", help="Coin flips: heads.")] = None,
    failures: Annotated[int | None, Option("--failures", "--tails", metavar="N", help="Coin flips: tails.")] = None,
    counts: Annotated[
        list[str] | None, Option(metavar="3,1,4", help="Geometric: trials up to and including each success.")
    ] = None,
    times: Annotated[list[str] | None, Option(metavar="1.5,0.2", help="Exponential: waiting times.")] = None,
    prior: Annotated[
        str | None, Option(metavar="A,B", help="Beta(A, B). For --times, Gamma(shape A, rate B).", show_default="flat")
    ] = None,
    level: Annotated[str, Option(metavar="P", help="The probability within the credible interval.")] = "95%",
    quantiles: Annotated[list[str] | None, Option(metavar="5%,95%", help="The posterior quantiles to list.")] = None,
    next_value: Annotated[float | None, Option("--next", help="The count or waiting time to predict.")] = None,
) -> "Result":
    """Estimate a chance or a rate: maximum likelihood, MAP and posterior mean, side by side."""
    return baserate.estimate(
        successes,
        failures,
        counts=listed(counts),
        times=listed(times),
        prior=prior,
        level=level,
        quantiles=listed(quantiles),
        next_value=next_value,
    )
