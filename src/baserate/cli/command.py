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


def study_command(app: typer.Typer) -> Callable[[Callable[..., "Result"]], Callable[..., None]]:
    """Register a function whose first argument is a study. It receives that study, loaded."""

    def register(function: Callable[..., "Result"]) -> Callable[..., None]:
        own, reading, output = (
            inspect.signature(one).parameters for one in (function, reading_options, _output_options)
        )

        @wraps(function)
        def command(**given: Any) -> None:
            from baserate.studies import load_study

            study = load_study(given.pop("study"), **reading_options(**{name: given.pop(name) for name in reading}))
            as_json, paths = given.pop("json"), given.pop("output") or ()
            for path in paths:
                check_output(path, (".json", ".csv"), study.files)
            result = function(study, **given)
            try:
                for path in paths:
                    result.save(path)
            finally:  # a full disk must not cost the numbers
                show(result, as_json)

        parameters = [*own.values(), *output.values(), *reading.values()]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return app.command()(command)

    return register
