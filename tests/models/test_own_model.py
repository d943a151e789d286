from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import baserate
from baserate import BaserateError

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "surprise.py"
EXP1 = "kruschke1996-exp1"
SURPRISE = "    surprise = 1.0 - s.expected[outcome]\n"


def edited(tmp_path, old, new):
    text = EXAMPLE.read_text("utf-8")
    assert old in text
    (tmp_path / "mine.py").write_text(text.replace(old, new), "utf-8")
    return tmp_path / "mine.py"


def test_the_tutorials_model_passes_and_runs_alike_compiled_or_not():
    assert EXAMPLE.read_text("utf-8") in (ROOT / "docs" / "own-model.md").read_text("utf-8")
    assert baserate.check(EXAMPLE).ok
    swept = baserate.sweep(EXP1, EXAMPLE, pd.DataFrame({"boost": [2]}), learners=3)[0]
    assert_allclose(swept, baserate.predict(EXP1, EXAMPLE, {"boost": 2}, learners=3, uncompiled=True).predicted)


def test_a_built_in_models_file_works_as_ones_own():
    copy = baserate.predict(EXP1, Path(baserate.models.__file__).with_name("adit.py"))
    assert copy.predicted.equals(baserate.predict(EXP1, "adit").predicted)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("surprise = p.bost", "Did you mean 'boost'"),
        ("surprise = s.expected[99]", "IndexError"),
        ("surprise = undefined", "NameError"),
        ("surprise = = 1", "invalid syntax"),
        ("surprise = 1.0 if s.expected[outcome] < 0.5 else 0.1", "Write where(condition, a, b)"),
        ("surprise = 1.0 - s.expected.max()", "one number at a time"),
    ],
)
def test_a_mistake_points_at_its_line(tmp_path, line, message):
    with pytest.raises(BaserateError) as error:
        baserate.check(edited(tmp_path, SURPRISE, f"    {line}\n"))
    assert "mine.py, line 16: " in str(error.value)
    assert message in str(error.value)
    assert len(str(error.value).splitlines()) == 2


def test_choices_that_are_not_probabilities_are_refused(tmp_path):
    with pytest.raises(BaserateError, match="sum to 0"):
        baserate.fit(EXP1, edited(tmp_path, "    softmax(choice, p.choice_sharpness, choice)\n", ""))


def test_an_index_that_is_only_wrong_on_this_study_is_caught_too(tmp_path):
    with pytest.raises(BaserateError, match="outside one of its arrays"):
        baserate.predict(pd.DataFrame({"cues": ["A"], "outcome": ["X"]}), edited(tmp_path, "[outcome]\n", "[3]\n"))


def test_check_fails_a_model_that_favours_the_first_cue(tmp_path):
    result = baserate.check(edited(tmp_path, "+= s.weights[k, i]", "+= s.weights[k, i] / (1 + i)"))
    assert [name for name, problem in result.problems.items() if problem] == ["ignores what cues are called"]
