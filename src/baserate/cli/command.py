"""What commands share. A command is written as a function that returns a result; this adds the rest."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from baserate.cli.options import Json
from baserate.cli.output import show
from baserate.cli.reading import reading_options
from baserate.errors import BaserateError
from baserate.files import check_output

if TYPE_CHECKING:
    from baserate.results import Result


def _output_options(
    json: Json = False,
    output: Annotated[
        list[str] | None, Option("--output", "-o", metavar="FILE", help="Also save the result as .json or tidy .csv.")
    ] = None,
) -> None:
    """Only its signature is used."""


def result_command(app: typer.Typer) -> Callable[[Callable[..., "Result"]], Callable[..., None]]:
    """Register a function. If it has the argument `study`, it receives that study (or list of them) loaded."""

    def register(function: Callable[..., "Result"]) -> Callable[..., None]:
        own, output = (inspect.signature(one).parameters for one in (function, _output_options))
        reading = dict(inspect.signature(reading_options).parameters) if "study" in own else {}

        @wraps(function)
        def command(**given: Any) -> None:
            as_json, paths, inputs = given.pop("json"), given.pop("output") or (), []
            if reading:
                from baserate.studies import load_study

                options, several = (
                    reading_options(**{name: given.pop(name) for name in reading}),
                    isinstance(given["study"], list),
                )
                studies = [load_study(one, **options) for one in (given["study"] if several else [given["study"]])]
                given["study"], inputs = (
                    studies if several else studies[0],
                    [path for one in studies for path in one.files],
                )
            for path in paths:
                check_output(path, (".json", ".csv"), inputs)
            result = function(**given)
            try:
                for path in paths:
                    result.save(path)
            except BaserateError:
                show(result, as_json)  # a full disk must not cost the numbers
                raise
            show(result, as_json)

        parameters = [*own.values(), *output.values(), *reading.values()]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return app.command()(command)

    return register
