import subprocess
import sys

import pytest

import baserate

EXP1 = "kruschke1996-exp1"


def test_help_imports_neither_numba_nor_pandas():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "baserate", "--help"], capture_output=True, text=True
    )
    assert "compare" in done.stdout
    assert "typer" in done.stderr
    assert "numba" not in done.stderr
    assert "pandas" not in done.stderr


def test_the_lists_are_the_same_from_the_command_and_from_python(command):
    assert command("studies", "--json").json == baserate.studies().to_dict()
    assert command("models", "--json").json == baserate.models().to_dict()
    assert EXP1 in command("studies").out
    assert "bias_salience" in command("models", "exit").out


def test_compare_prints_the_ranking_the_verdict_and_the_choices(command):
    out = command("compare", EXP1, "--models", "naive-bayes,adit").out
    assert out.index("held-out RMSD") < out.index("adit predicts held-out items best") < out.index("PC1+PR1")


def test_json_has_the_documented_keys(command):
    first = command("compare", EXP1, "--models", "cue-validity,adit", "--json").json["models"][0]
    assert first["model"] == "adit"
    assert {"parameters", "r2", "rmsd", "held_out_rmsd"} <= first.keys()
    fitted = command("fit", EXP1, "--model", "delta-rule", "--set", "learning_rate=0.2", "--json").json
    assert fitted["parameters"]["learning_rate"] == 0.2
    item = command("predict", "frey-fisher-exp1", "--model", "cue-validity", "--json").json["items"][3]
    assert (item["cues"], round(item["predicted"]["R1"], 2)) == ("PC1+PR1", 0.73)
    assert command("reproduce", "--json").code == 0


def test_names_that_look_like_markup_stay_text(command, tmp_path):
    table = tmp_path / "trials.csv"
    table.write_text("participant,cues,outcome\n007,[bold]A,:smile:\n007,[/x],Y\n")
    out = command("predict", table, "--model", "exit").out
    assert all(text in out for text in ("007", "[bold]A", ":smile:", "[/x]"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compare", "kruschke1996-exp"], "Did you mean 'kruschke1996-exp"),
        (["fit", EXP1, "--model", "exti"], "Did you mean 'exit'"),
        (["fit", EXP1, "--model", "exit", "--set", "sensitivty=1"], "Did you mean 'sensitivity'"),
        (["fit", EXP1, "--model", "exit", "--set", "sensitivity"], "needs a name and a value"),
        (["predict", EXP1, "--model", "exit", "--set", "sensitivity=nan"], "Give a number"),
        (["predict", EXP1, "--model", "exit", "--learners", "0"], "learners is 0"),
        (["compare", EXP1, "--jobs", "0"], "jobs is 0"),
        (["compare", EXP1, "--seed", "-1"], "seed is -1"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(command, words, message):
    done = command(*words)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    "words",
    [
        ["bayes", "--prior", "1%", "--sensitivity", "1", "--false-positive", "5%"],
        ["estimate", "--successes", "7", "--failures", "3"],
        ["explain", EXP1, "--model", "naive-bayes", "--cues", "I1"],
        ["reproduce"],
        ["summary", EXP1],
        ["simulate", EXP1, "--model", "adit", "--participants", "3"],
        ["patterns", EXP1, "--models", "delta-rule,naive-bayes"],
        ["compare", EXP1, "kruschke1996-exp2", "--models", "naive-bayes,cue-validity"],
    ],
    ids=lambda words: words[0],
)
def test_every_command_saves_in_the_same_ways(command, words, tmp_path):
    files = {name: tmp_path / f"out.{name}" for name in ("json", "csv", "md", "tex", "html", "png")}
    outputs = [word for name in ("json", "csv", "md", "tex") for word in ("--output", files[name])]
    done = command(*words, *outputs, "--report", files["html"], "--plot", files["png"], "--json")
    assert done.json == baserate.load_result(files["json"])
    assert all(path.stat().st_size > 40 for path in files.values())


def test_a_bad_output_path_is_refused_before_the_work(command, tmp_path):
    (table := tmp_path / "h.csv").write_text("prior,likelihood\n.5,.1\n.5,.2\n")
    assert "one of the inputs" in command("bayes", "--table", table, "--output", table).err
    assert "cannot be written" in command("leaderboard", "--report", tmp_path / "nowhere" / "r.html").err


def test_a_long_table_is_printed_whole_when_it_is_piped(command, tmp_path):
    (table := tmp_path / "t.csv").write_text("cues,outcome\n" + "A,X\nB,Y\n" * 150)
    lines = command("predict", table, "--model", "delta-rule").out.splitlines()
    assert lines[-300].split() == ["1", "A", "X", "0.500", "0.500"]
