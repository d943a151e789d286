"""Every command and its Python function, on a small and a large input: python benchmarks/commands.py

"First" has an empty compile cache. "Warm" is a new process. "Python" is a repeated call in one process.
"""

import tempfile
from pathlib import Path

from timing import best_seconds, command

import baserate

SMALL, LARGE = "obryan2018", "kruschke-blair2000-exp3"  # 114 and 262 trials; no search setting was chosen on them
TWO = "adit,delta-rule"


def cases(few, many):
    yield "studies", [], {}
    yield "models", [], {}
    yield "reproduce", [], {}
    yield "bayes", [], {"prior": "1/1000", "sensitivity": 1, "false_positive": "5%"}
    yield "estimate", [], {"successes": 7, "failures": 3}
    yield "check", ["adit"], {}
    yield "leaderboard", [], {"models": TWO}
    for study, cues in (SMALL, "I1"), (LARGE, "A"):
        yield "explain", [study], {"model": "cue-validity", "cues": cues}
        yield "predict", [study], {"model": "exit"}
        yield "fit", [study], {"model": "adit"}
        yield "compare", [study], {"models": TWO}
        yield "simulate", [study], {"model": "adit"}
        yield "recover", [study], {"models": TWO, "participants": 20}
        yield "patterns", [study], {"models": "delta-rule"}
        yield "plan", [study], {"models": TWO, "participants": 20, "rounds": 5}
    for trials in few, many:
        yield "summary", [trials], {}
        yield "predict", [trials], {"model": "exit"}
        yield "fit", [trials], {"model": "delta-rule"}


def words(name, given, options):
    return [name, *given, *(word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value))]


def main():
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "20-people.csv"), Path(folder, "500-people.csv")
        for path, count in (few, 20), (many, 500):
            command("simulate", SMALL, "--model", "adit", "--participants", count, "--output", path)
        print(
            f"--help: {command('--help')[0]:.2f} s\n| Command | Input | First | Warm | Python |\n|---|---|---|---|---|"
        )
        for name, given, options in cases(few, many):
            with tempfile.TemporaryDirectory() as cache:
                first, warm = (
                    command(*words(name, given, options), environment={"BASERATE_CACHE": cache})[0] for _ in "12"
                )
            python = best_seconds(lambda: getattr(baserate, name)(*given, **options).parts(), repeats=1)  # noqa: B023
            print(
                f"| `{name}` | {Path(given[0]).stem if given else ''} | {first:.1f} | {warm:.1f} | {python:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
