"""Commands that run models on studies."""

from typing import Annotated

import typer

import baserate
from baserate.cli.options import Jobs, Json, Model, Models, Seed, Settings, Study, listed, settings
from baserate.cli.output import show

app = typer.Typer()


@app.command()
def compare(study: Study, models: Models = None, seed: Seed = 0, jobs: Jobs = None, json: Json = False) -> None:
    """Fit the models and rank them by how well they predict what they were not fitted to."""
    show(baserate.compare(study, listed(models), seed=seed, jobs=jobs), json)


@app.command()
def fit(
    study: Study, model: Model, fixed: Settings = None, seed: Seed = 0, jobs: Jobs = None, json: Json = False
) -> None:
    """Find a model's best parameters."""
    show(baserate.fit(study, model, settings(fixed), seed=seed, jobs=jobs), json)


@app.command()
def predict(
    study: Study,
    model: Model,
    fixed: Settings = None,
    learners: Annotated[int, typer.Option(help="Simulated learners to average over.")] = 1000,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Show what a model predicts, at its default parameters or those that you set."""
    show(baserate.predict(study, model, settings(fixed), learners=learners, seed=seed, jobs=jobs), json)


@app.command()
def reproduce(seed: Seed = 0, jobs: Jobs = None, json: Json = False) -> None:
    """Recompute published tables and fits, and show them beside the originals."""
    show(baserate.reproduce(seed=seed, jobs=jobs), json)


@app.command()
def studies(json: Json = False) -> None:
    """List the built-in studies."""
    from baserate.analysis import catalogue

    show(catalogue.studies(), json)


@app.command()
def models(model: Annotated[str | None, typer.Argument()] = None, json: Json = False) -> None:
    """List the models, or describe one."""
    from baserate.analysis import catalogue

    show(catalogue.models(model), json)
