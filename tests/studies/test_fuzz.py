"""Whatever the input, the readers give a study or our own error."""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from baserate import BaserateError, load_study, summary
from baserate.studies.study_file import EffectEntry, ExclusionEntry, PhaseEntry, Reading, StudyFile, TrialEntry

fuzz = settings(
    max_examples=250, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)

WORDS = [
    "A",
    "B",
    "A+B",
    "a",
    "X",
    "Y",
    "",
    "none",
    "NA",
    "1",
    "0",
    "0.5",
    "50%",
    "1e999",
    "-1",
    "test",
    "all",
    "A|B",
    "AB",
    "1-2",
]
TEXT = st.sampled_from(WORDS) | st.text(max_size=5)
SCALAR = TEXT | st.integers(-1, 3) | st.integers() | st.floats() | st.booleans()
VALUE = SCALAR | st.lists(SCALAR, max_size=3) | st.dictionaries(TEXT, SCALAR, max_size=3)
DESIGN = """
[[phase]]
trials = [{cues = "A+B", outcome = "X"}, {cues = "A", outcome = "Y"}]
[[phase]]
trials = [{cues = "A"}, {cues = "B"}]
"""
TRIALS = "participant,phase,cues,outcome,response\n1,train,A+B,X,X\n1,test,A,,Y\n2,train,A,Y,\n2,test,B,,X\n"


def odd(entry, usual):
    """A sound entry with a few of its keys set to anything."""
    return st.dictionaries(st.sampled_from(list(entry.model_fields)), VALUE, max_size=2).map(
        lambda changes: usual | changes
    )


def read(path):
    with suppress(BaserateError):
        study = load_study(path)
        assert study.design or study.trials
        if study.design:
            assert study.design.schedule(2, np.random.default_rng(0)).sequences.learners == 2
        assert summary(study).to_dict()["study"]


@fuzz
@given(
    odd(TrialEntry, {"cues": "A", "outcome": "X"}),
    odd(PhaseEntry, {}),
    st.just({}) | odd(StudyFile, {}),
    st.lists(odd(EffectEntry, {"name": "e", "cues": "A", "more": "X", "less": "Y"}), max_size=1),
)
def test_any_design(tmp_path, trial, phase, top, effects):
    phases = [{"trials": [trial, {"cues": "B", "outcome": "Y"}], **phase}, {"trials": [{"cues": "A"}]}]
    (tmp_path / "s.toml").write_text(tomli_w.dumps({"phase": phases, "effect": effects, **top}), "utf-8")
    read(tmp_path / "s.toml")


@fuzz
@given(odd(Reading, {"files": "t.csv"}), st.lists(odd(ExclusionEntry, {"accuracy_below": 0.1}), max_size=1))
def test_any_way_of_reading(tmp_path, data, rules):
    (tmp_path / "t.csv").write_text(TRIALS)
    if not any(mark in str(data["files"]) for mark in ("/", "..", "~")):  # stay inside this folder
        (tmp_path / "s.toml").write_text(tomli_w.dumps({"data": data, "exclude": rules}), "utf-8")
        read(tmp_path / "s.toml")


@fuzz
@given(st.data(), st.sampled_from(["trials", "observed", "learning_curve"]))
def test_any_cells_in_a_table(tmp_path, data, kind):
    text = TRIALS if kind == "trials" else "cues,X,Y,n,trials\nA,.5,.5,10,1\n" + "B,.2,.8,10,2\n" * (kind == "observed")
    rows = [line.split(",") for line in text.splitlines()]
    for _ in range(data.draw(st.integers(1, 4))):
        row = data.draw(st.sampled_from(rows))
        row[data.draw(st.integers(0, len(row) - 1))] = data.draw(TEXT)
    (tmp_path / "t.csv").write_text("\n".join(map(data.draw(st.sampled_from(",;\t")).join, rows)), "utf-8")
    (tmp_path / "s.toml").write_text(f'{kind} = "t.csv"\n{DESIGN}')
    read(tmp_path / ("t.csv" if kind == "trials" else "s.toml"))


@fuzz
@given(
    st.binary(max_size=60),
    st.sampled_from([b"", TRIALS.encode(), b"PK\x03\x04"]),
    st.sampled_from(["f.csv", "f.toml", "f.xlsx"]),
)
def test_any_bytes(tmp_path, noise, start, name):
    (tmp_path / name).write_bytes(start + noise)
    read(tmp_path / name)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize(
    ("phase", "options"),
    [
        ("blocks = 1_000_000_000", []),
        ("blocks = 20_000\nsample = 20_000", []),
        ("blocks = 5000", ["--learners", "1000000"]),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path, phase, options):
    (tmp_path / "s.toml").write_text(DESIGN.replace("[[phase]]", f"[[phase]]\n{phase}", 1))
    caps = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2**31,) * 2); r.setrlimit(r.RLIMIT_CPU, (30, 30))"
    program = f"import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'; {caps}; from baserate.cli import main; main()"
    words = [sys.executable, "-c", program, "predict", tmp_path / "s.toml", "--model", "adit", *options]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 2
    assert "20,000" in done.stderr
