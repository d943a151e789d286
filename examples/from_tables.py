"""From a paper's tables to a comparison. Run it with: python examples/from_tables.py

A paper usually gives two tables: what people were trained on, and what they chose at test. These are
those of Kruschke (1996), Experiment 1. The files go to a new folder, from_tables/.
"""

from pathlib import Path

import baserate

folder = Path("from_tables")
folder.mkdir(exist_ok=True)

# 1. Type in the design. There were two copies of one structure, so list the first and name the swaps.
(folder / "study.toml").write_text("""
title = "My first comparison"
observed = "observed.csv"
mirror = { I1 = "I2", PC1 = "PC2", PR1 = "PR2", C1 = "C2", R1 = "R2" }

[[phase]]
name = "training"
blocks = 15
trials = [{ cues = "I1+PC1", outcome = "C1", times = 3 }, { cues = "I1+PR1", outcome = "R1" }]

[[phase]]
name = "test"
trials = [
  { cues = "I1" }, { cues = "PC1" }, { cues = "PR1" }, { cues = "PC1+PR1" },
  { cues = "I1+PC1+PR1" }, { cues = "I1+PR2" }, { cues = "PC1+PR2" },
]
""")

# 2. Type in the results, as proportions, percentages or counts.
(folder / "observed.csv").write_text("""cues,C1,R1,C2,R2,n
I1,.746,.174,.049,.031,224
PC1,.933,.031,.031,.004,224
PR1,.040,.911,.018,.031,224
PC1+PR1,.353,.612,.022,.013,224
I1+PC1+PR1,.580,.402,.013,.004,224
I1+PR2,.219,.085,.031,.665,224
PC1+PR2,.353,.027,.058,.563,224
""")

# 3. Check that the design says what you meant.
study = baserate.load_study(folder / "study.toml")
print(baserate.studies(study))

# 4. Compare. Leave out `models` to compare them all.
result = baserate.compare(study, models=["naive-bayes", "cue-validity", "delta-rule", "adit"])
print(result)

# 5. Keep a page for your co-author, and a figure and tables for the paper.
result.report(folder / "report.html")
result.save_figure(folder / "ranking.pdf", "ranking")
result.save(folder / "tables.tex")
