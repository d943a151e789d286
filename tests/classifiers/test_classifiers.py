import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils.estimator_checks import check_estimator

import baserate
from baserate import BaserateError, CueValidityBayes, NaiveBayes

BOTH = pytest.mark.parametrize("kind", [NaiveBayes, CueValidityBayes])
FORMS = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix, pd.DataFrame])
TOY = np.array([[1, 1, 0]] * 3 + [[1, 0, 1]]), ["common"] * 3 + ["rare"]


def random_rows(n_rows=300, gaps=0.0):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.6, (n_rows, 40)).astype(float)
    X[rng.random(X.shape) < gaps] = np.nan
    return X, rng.integers(4, size=n_rows), rng.random(n_rows)


@BOTH
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")  # scikit-learn's own, on infinite labels
def test_scikit_learn_accepts_it(kind):
    check_estimator(kind(), on_skip=None)


@FORMS
@pytest.mark.parametrize(("s", "prior", "threshold"), [(1, None, 0), (0.3, [0.1, 0.2, 0.3, 0.4], 1)])
def test_laplace_smoothing_is_bernoulli_nb(form, s, prior, threshold):
    X, y, weights = random_rows(6000)  # several blocks, dense or sparse
    ours = NaiveBayes(smoothing="laplace", pseudo_count=s, class_prior=prior, threshold=threshold)
    theirs = BernoulliNB(alpha=s, class_prior=prior, binarize=threshold).fit(X, y, weights)
    ours.fit(form(X), y, weights)
    assert_allclose(ours.predict_proba(form(X)), theirs.predict_proba(X), rtol=0, atol=1e-12)
    assert_allclose(ours.predict_log_proba(form(X)), theirs.predict_log_proba(X), rtol=0, atol=1e-12)
    assert_array_equal(ours.predict(form(X)), theirs.predict(X))


@pytest.mark.parametrize(("kind", "model"), [(NaiveBayes, "naive-bayes"), (CueValidityBayes, "cue-validity")])
@pytest.mark.parametrize(("unlisted", "blank"), [("absent", 0), ("unknown", np.nan)])
def test_agrees_with_the_trial_by_trial_model(kind, model, unlisted, blank, tmp_path):
    rng = np.random.default_rng(1)
    X, y = rng.random((50, 5)) < 0.4, rng.choice(["x", "y", "z"], 50)
    X[~X.any(axis=1), 0] = True
    cues = ["+".join(np.array(list("ABCDE"))[row]) for row in X]
    rows = {"participant": "p", "cues": cues, "outcome": [*y[:40], *[""] * 10], "response": y}
    pd.DataFrame(rows).to_csv(tmp_path / "trials.csv", index=False)
    expected = baserate.predict(tmp_path / "trials.csv", model, unlisted=unlisted, jobs=1).predicted
    found = kind().fit(X[:40], y[:40]).predict_proba(np.where(X[40:], 1, blank))
    assert_allclose(found, expected[["x", "y", "z"]][40:], atol=1e-12)


@pytest.mark.parametrize(("kind", "validities"), [(NaiveBayes, [1, 1]), (CueValidityBayes, [3 / 4, 1 / 4])])
def test_toy_worked_by_hand(kind, validities):
    numerators = np.array([3 / 4 * 1 / 4, 1 / 4 * 1 / 2]) * validities  # A alone: each class misses one cue
    assert_allclose(kind().fit(*TOY).predict_proba([[1, 0, 0]])[0], numerators / numerators.sum())


@FORMS
def test_unknown_cues_are_left_out_of_counts_and_predictions(form):
    X = np.array([[1, 1], [np.nan, 0], [0, 1], [1, np.nan], [1, 0]])
    fitted = NaiveBayes(pseudo_count=0).fit(form(X), [0, 0, 0, 1, 1])
    found = fitted.predict_proba(form(np.array([[1, np.nan], [np.nan, np.nan], [1, 1]])))
    assert_allclose(found, [[3 / 7, 4 / 7], [3 / 5, 2 / 5], [1, 0]])


@BOTH
@FORMS
def test_batches_add_up_to_one_fit(kind, form):
    X, y, weights = random_rows(gaps=0.1)
    stepwise = kind()
    for rows in np.array_split(np.argsort(y), 7):
        stepwise.partial_fit(form(X[rows]), y[rows], classes=range(4), sample_weight=weights[rows])
    assert_allclose(stepwise.predict_proba(form(X)), kind().fit(X, y, weights).predict_proba(X), atol=1e-12)


@BOTH
def test_no_smoothing(kind):
    fitted = kind(pseudo_count=0).fit(*TOY, sample_weight=[0.1, 0.2, 0.3, 0.7])
    assert_array_equal(fitted.predict_proba([[1, 1, 0]]), [[1, 0]])
    with pytest.raises(BaserateError, match=r"row 1 .* impossible under every class"):
        fitted.predict([[1, 1, 0], [0, 1, 1]])


@BOTH
def test_a_cue_first_present_at_predict(kind):
    fitted = kind().fit([[0]] * 4, TOY[1])
    assert_allclose(fitted.predict_proba([[1]]), [[3 / 5, 2 / 5]])  # 3/4 × 1/4 against 1/4 × 1/2


@BOTH
def test_priors(kind):
    prior = [0.08, 0.14, 0.03, 0.16, 0.11, 0.16, 0.07, 0.14, 0.11, 0]
    assert_allclose(kind(class_prior=prior).fit(np.ones((10, 1)), range(10)).predict_proba([[1]])[0], prior)
    named = kind(class_prior={"rare": 0.9, "common": 0.1}).fit(*TOY)
    assert_allclose(named.predict_proba([[None] * 3]), [[0.1, 0.9]])


@BOTH
@pytest.mark.parametrize("settings", [{}, {"pseudo_count": 0}, {"class_prior": [0.2, 0.4, 0.4]}])
def test_a_declared_class_that_has_not_occurred(kind, settings):
    found = kind(**settings).partial_fit(*TOY, classes=["absent", "common", "rare"]).predict_proba(TOY[0])
    assert_array_equal(found[:, 0], 0)
    assert_allclose(found.sum(axis=1), 1)


@BOTH
@FORMS
def test_one_class_gives_a_column_of_ones(kind, form):
    assert_array_equal(kind().fit(form(TOY[0]), ["a"] * 4).predict_proba(form(TOY[0])), np.ones((4, 1)))


@pytest.mark.parametrize(
    ("settings", "data", "message"),
    [
        ({"class_prior": [0.5, 0.6]}, TOY, r"sums to 1\.1\."),
        ({"class_prior": [1]}, TOY, "each of the classes"),
        ({"smoothing": "laplas"}, TOY, "Did you mean 'laplace'"),
        ({"pseudo_count": -1}, TOY, "pseudo_count is -1"),
        ({"threshold": -1}, (sparse.csr_array(TOY[0]), TOY[1]), "sparse"),
        ({}, (*TOY, [1, 1, -2, 1]), "-2 in row 2"),
        ({}, ([[0, 1], [np.inf, 0]], [0, 1]), "row 1, column 0"),
        ({}, (sparse.csr_array([[0, 1], [np.inf, 0]]), [0, 1]), "row 1, column 0"),
        ({}, (TOY[0], pd.Series(["a", None, "b", "b"])), "no class in row 1"),
    ],
)
def test_refusals(settings, data, message):
    with pytest.raises(BaserateError, match=message):
        NaiveBayes(**settings).fit(*data)


def test_a_refused_batch_is_not_learned():
    fitted = NaiveBayes().fit(*TOY)
    with pytest.raises(BaserateError, match="'other', which is not among"):
        fitted.partial_fit([[1, 0, 0]], ["other"])
    with pytest.raises(BaserateError, match="infinity"):
        fitted.partial_fit([[1, np.inf, 0]], ["rare"])
    assert_array_equal(fitted.class_count_, [3, 1])


def test_a_sparse_cell_stored_twice_is_one_cue():
    X = sparse.csr_array(([1, 1, 1], [0, 0, 1], [0, 2, 3]))
    assert_array_equal(NaiveBayes().fit(X, [0, 1]).feature_count_, np.eye(2))
    assert X.nnz == 3


def test_sparse_columns_in_any_order():
    X, y, _ = random_rows(6000, gaps=0.1)
    unsorted = sparse.csr_array(X)[:, np.arange(40)[::-1]]
    assert not unsorted.has_sorted_indices
    assert_allclose(NaiveBayes().fit(unsorted, y).predict_proba(unsorted), NaiveBayes().fit(X, y).predict_proba(X))


def test_data_frames_keep_their_column_names():
    X = pd.DataFrame({"A": [True, False], "B": [np.nan, 1]})
    for frame in (X, X.convert_dtypes()):
        fitted = NaiveBayes().fit(frame, pd.Series([0, 1]))
        assert_array_equal(fitted.unknown_count_, [[0, 1], [0, 0]])
        with pytest.raises(ValueError, match="same order"):
            fitted.predict(frame[["B", "A"]])


@BOTH
def test_sparse_stays_sparse(kind):
    X = sparse.eye_array(20_000, format="csr")  # 3,200 MB if dense
    X.data[::7] = np.nan
    tracemalloc.start()
    kind().fit(X, np.arange(20_000) % 2).predict_proba(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


@BOTH
def test_pipeline_grid_search_and_pickle(kind):
    X = random_rows()[0][:, :3]
    y = X[:, 0] > 0
    grid = {f"{kind.__name__.lower()}__smoothing": ["paper", "laplace"]}
    search = GridSearchCV(make_pipeline(Binarizer(), kind()), grid, cv=2).fit(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), y)
