"""Commands that run models on studies."""

from typing import TYPE_CHECKING, Annotated

import typer

import baserate
from baserate.cli.command import study_command
from baserate.cli.options import Jobs, Json, Model, Models, Seed, Settings, Study, Unlisted, listed, settings
from baserate.cli.output import show

if TYPE_CHECKING:
    from baserate.results import Result

app = typer.Typer()


Method = Annotated[str, typer.Option(metavar="ml|hierarchical|posterior", help="How trial tables are fitted.")]


@study_command(app)
def compare(
    study: Study,
    models: Models = None,
    method: Method = "ml",
    prior_count: Annotated[float, typer.Option(help="The prior on each model's share of people.")] = 1.0,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> "Result":
    """Fit the models and rank them: which explains this experiment?"""
    return baserate.compare(study, listed(models), method=method, prior_count=prior_count, seed=seed, jobs=jobs)


@study_command(app)
def fit(
    study: Study, model: Model, fixed: Settings = None, method: Method = "ml", seed: Seed = 0, jobs: Jobs = None
) -> "Result":
    """Find a model's best parameters."""
    return baserate.fit(study, model, settings(fixed), method=method, seed=seed, jobs=jobs)


@study_command(app)
def predict(
    study: Study,
    model: Model,
    fixed: Settings = None,
    unlisted: Unlisted = "absent",
    learners: Annotated[int, typer.Option(help="Simulated learners to average over.")] = 1000,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> "Result":
    """Show what a model predicts, at its default parameters or those that you set."""
    return baserate.predict(study, model, settings(fixed), unlisted=unlisted, learners=learners, seed=seed, jobs=jobs)


@study_command(app)
def summary(study: Study) -> "Result":
    """Show what was read, and what people did."""
    return baserate.summary(study)


@study_command(app)
def explain(
    study: Study,
    model: Model,
    cues: Annotated[str, typer.Option(metavar="A+B", help="The cues that are present.", show_default=False)],
    fixed: Settings = None,
    unlisted: Unlisted = "absent",
    participant: Annotated[str | None, typer.Option(help="In a trial table.", show_default="the first")] = None,
) -> "Result":
    """Show each factor of a Bayesian model's answer to one set of cues."""
    return baserate.explain(study, model, cues, settings(fixed), unlisted=unlisted, participant=participant)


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
