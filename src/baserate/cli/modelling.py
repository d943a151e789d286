"""Commands that run models on studies."""

from typing import Annotated

import typer

import baserate
from baserate.cli.options import Jobs, Json, Model, Models, Seed, Settings, Study, Unlisted, listed, settings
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
    unlisted: Unlisted = "absent",
    learners: Annotated[int, typer.Option(help="Simulated learners to average over.")] = 1000,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Show what a model predicts, at its default parameters or those that you set."""
    show(
        baserate.predict(study, model, settings(fixed), unlisted=unlisted, learners=learners, seed=seed, jobs=jobs),
        json,
    )


@app.command()
def explain(
    study: Study,
    model: Model,
    cues: Annotated[str, typer.Option(metavar="A+B", help="The cues that are present.", show_default=False)],
    fixed: Settings = None,
    unlisted: Unlisted = "absent",
    participant: Annotated[str | None, typer.Option(help="In a trial table.", show_default="the first")] = None,
    json: Json = False,
) -> None:
    """Show each factor of a Bayesian model's answer to one set of cues."""
    show(baserate.explain(study, model, cues, settings(fixed), unlisted=unlisted, participant=participant), json)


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
