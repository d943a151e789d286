"""From my own files to a report. Run it with: python examples/from_files.py

So that there is something to read, this first makes up twelve people who follow the delta rule, and
saves them as an experiment program might. The files go to a new folder, from_files/.
"""

from pathlib import Path

import pandas as pd

import baserate

folder = Path("from_files")
(folder / "data").mkdir(parents=True, exist_ok=True)

made_up = baserate.simulate("kruschke1996-exp1", "delta-rule", {"guessing": 0.1}, participants=12, spread=0.05)
for name, trials in made_up.trials.groupby("participant"):
    keys = trials["response"].map({"C1": "d", "R1": "f", "C2": "j", "R2": "k"})
    export = trials.assign(screen="choice", key=keys).rename(columns={"cues": "symptoms", "outcome": "disease"})
    export = pd.concat([pd.DataFrame({"screen": ["welcome"], "key": ["space"]}), export])
    export[["screen", "phase", "symptoms", "disease", "key"]].to_csv(folder / "data" / f"{name}.csv", index=False)

# 1. Say once how your files are read and who is excluded. Anyone can then repeat the analysis.
(folder / "study.toml").write_text("""
title = "My own participants"
mirror = { I1 = "I2", PC1 = "PC2", PR1 = "PR2", C1 = "C2", R1 = "R2" }

[data]
files = "data"
columns = { cues = "symptoms", outcome = "disease", response = "key" }
keep = { screen = "choice" }
recode.response = { d = "C1", f = "R1", j = "C2", k = "R2" }

[[exclude]]
phase = "training"
last = 40
accuracy_below = "60%"
""")
study = baserate.load_study(folder / "study.toml")

# 2. Look at what was read before you fit anything.
print(baserate.summary(study))

# 3. Fit every person with every model. The delta rule made these data, so it should win.
result = baserate.compare(study, models=["delta-rule", "cue-validity", "exemplar"])
print(result.verdict)

# 4. Keep the page, and a row for each model and person for your own statistics.
result.report(folder / "report.html")
result.save(folder / "fits.csv")
