import numpy as np
import pytest

from baserate.errors import BaserateError

DESIGN = """
observed = "observed.csv"
mirror = { B = "C", X = "Y" }
[[phase]]
trials = [{ cues = "A+B", outcome = "X" }]
[[phase]]
trials = [{ cues = "A" }, { cues = "A+B" }, { cues = "B" }]
"""


@pytest.fixture
def read(load, tmp_path):
    def read(table, design=DESIGN):
        (tmp_path / "observed.csv").write_text(table, encoding="utf-8")
        return load(design).observed

    return read


@pytest.mark.parametrize(
    ("table", "n"),
    [
        ("cues,X,Y\nB,0.75,0.25\nA+B,0.9,0.1\n", None),
        ("Y,note,cues,X\n.25,first,B,.75\n.1,,B + A,.9", None),
        ("cues,X,Y\nC,0.25,0.75\nA+C,0.1,0.9\n", None),
        ("cues;X;Y\nB;0,75;0,25\nA+B;0,9;0,1\n", None),
        ("Table 2, choices\n\n Cues ;x;y;N\nB;0,75;0,25;8\n;;;\nA+B;0,9;0,1;10\n", [8, 10]),
        ('cues,X,Y\nB,"0,75","0,25"\nA+B,"0,9","0,1"\n', None),
        ("cues\tX\tY\nB\t75\t25\nA+B\t90\t10\n", None),
        ("cues,X,Y,n\nB,75%,25 %,8\nA+B,90%,10%,10\n", [8, 10]),
        ("cues,X,Y\nB,6,2\nA+B,9,1\n", [8, 10]),
        ("cues,X,Y,n\nB,72,24,96\nA+B,90,10,100\n", [96, 100]),
    ],
)
def test_every_way_of_writing_a_table_reads_alike(read, table, n):
    observed = read(table)
    assert observed.item.tolist() == [2, 1]
    np.testing.assert_allclose(observed.proportions, [[0.75, 0.25], [0.9, 0.1]])
    assert (None if observed.n is None else observed.n.tolist()) == n


@pytest.mark.parametrize("row", ["0.66,0.33", "66,33"])
def test_rounded_rows_are_not_renormalised(read, row):
    assert read(f"cues,X,Y\nA,{row}\n").proportions.tolist() == [[0.66, 0.33]]


def test_an_outcome_called_n_is_not_the_sample_size(read):
    design = DESIGN.replace('"X"', '"N"').replace("X =", "N =")
    assert read("cues,N,Y\nA,.4,.6\n", design).n is None
    assert read("cues,N,Y,n\nA,.4,.6,20\n", design).n.tolist() == [20]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("cues,X,Y\n\nA+BB,.5,.5", "row 3: 'A+BB' is not a test item of the design. Did you mean 'A+B'"),
        ("cues,X,Y\nB,.5,.5\nC,.5,.5", "row 3: 'C' is the same test item as 'B' in row 2"),
        ("cues,X\nA,1", "has no column 'Y'"),
        ("cues,X,X,Y\nA,1,1,0", "2 columns headed 'X'"),
        ("cues,X,Y\nA,.5,.5\nB,.5,.2\nA+B,.5,.5", "row 3: the choices sum to 0.7"),
        ("cues,X,Y\nA,50,50\nB,50,20\nA+B,50,50", "row 3: the choices sum to 70"),
        ("cues,X,Y\nA,1.5,-.5", "row 2: '-.5' is not a number"),
        ("cues,X,Y\nA,1,", "row 2: a cell is empty"),
        ("cues,X,Y,n\nA,.5,.5,0", "row 2: n is '0'"),
        ("cues,X,Y,n\nA,7,7,10", "counts sum to 14, but n is 10"),
        ("cues,X,Y\n", "no rows of data"),
    ],
)
def test_mistakes_name_the_file_and_the_row(read, table, message):
    with pytest.raises(BaserateError, match=r"observed\.csv") as error:
        read(table)
    assert message in str(error.value)
