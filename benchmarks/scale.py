"""Time and memory at ten times the usual size, and on a million rows: python benchmarks/scale.py"""

import csv
import random
import tempfile
from pathlib import Path

from timing import command

USUAL = {"participants": 50, "trials": 150, "cues": 6, "outcomes": 4}
FIXED = [f"--set={setting}" for setting in ("learning_rate=0.1", "choice_sharpness=4", "guessing=0.1")]


def write(path, participants, trials, cues, outcomes):
    """Two cues a trial, the first of which mostly decides the outcome. The last quarter is a test."""
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["participant", "cues", "outcome", "response"])
        for person in range(participants):
            for trial in range(trials):
                first = rng.randrange(cues)
                outcome = f"o{first % outcomes if rng.random() < 0.8 else rng.randrange(outcomes)}"
                response = outcome if rng.random() < 0.7 else f"o{rng.randrange(outcomes)}"
                rows.writerow([person, f"c{first}+c{(first + 1) % cues}", outcome * (trial < trials * 0.75), response])
    return path


def main():
    def measured(*words):
        return "{:.1f} s, {:.0f} MB".format(*command(*words))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.csv")
        command("fit", write(path, **USUAL), "--model", "adit")  # compiles
        print("| Size | `fit --model adit` |\n|---|---|")
        for name, size in {
            "usual": USUAL,
            **{f"10× the {key}": USUAL | {key: 10 * USUAL[key]} for key in USUAL},
        }.items():
            print(f"| {name} | {measured('fit', write(path, **size), '--model', 'adit')} |", flush=True)
        command("predict", path, "--model", "exit")
        write(path, **USUAL | {"participants": 5000, "trials": 200})
        print("A million rows, scored at given parameters:", measured("fit", path, "--model", "delta-rule", *FIXED))
        print("fitted:", measured("fit", path, "--model", "delta-rule"))
        print("summarised:", measured("summary", path))
        print("predicted, as JSON:", measured("predict", path, "--model", "exit", "--json"))


if __name__ == "__main__":
    main()
