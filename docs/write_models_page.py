"""Write docs/models.md from the models' own declarations: python docs/write_models_page.py"""

from pathlib import Path

import baserate
from baserate.models import builtin_models

PAGE = Path(__file__).with_name("models.md")
INTRODUCTION = """# Models

`baserate models NAME` prints the same descriptions, and each model's equations are one file in
`src/baserate/models/`. Bounds are baserate's choices for fitting; values outside them can still be simulated.
"""


def page():
    sections = [INTRODUCTION]
    for model in builtin_models().values():
        table = baserate.models(model).parts()[-1].markdown()
        sections.append(f"## {model.name}\n\n{model.idea} {model.notes}\n\n{model.citation}\n\n{table}\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
