"""Samples and counts that Python holds in memory."""

import math
import pickle
from collections import Counter

import beliefbench as bb
import numpy as np
import pandas as pd
import pytest

pytestmark = [pytest.mark.usefixtures("in_empty_folder"), pytest.mark.filterwarnings("ignore:.*is coded")]

FRAME = pd.DataFrame({"a": [1, 1, 1, 1, 0, 0, 0, 1, 1, 0], "b": [1, 1, 1, 1, 1, 1, 1, 0, 0, 0]})


@pytest.mark.parametrize("counts", [
    FRAME.value_counts(normalize=True),
    FRAME.value_counts(),
    FRAME.set_axis([0, 1], axis=1).value_counts(),
    FRAME.astype(bool).groupby(["a", "b"]).size(),
    Counter(FRAME.itertuples(index=False, name=None)),
    {"11": 4, "01": 3, "10": 2, "00": 1},
    pd.Series([0.1, 0.2, 0.3, 0.4]),
], ids=range(7))
def test_counts_belong_to_the_patterns_in_their_index(counts):
    np.testing.assert_allclose(bb.target(counts), [[0.1, 0.2, 0.3, 0.4]])
    rows = bb.run(construction="gray", target=counts, test=FRAME.to_numpy(), progress=False)
    assert rows["test_log_likelihood"].tolist() == pytest.approx([sum(p * math.log(p) for p in (0.1, 0.2, 0.3, 0.4))],
                                                                 abs=1e-5)


@pytest.mark.parametrize("counts", [{(0, 1): 1.125, (1, 0): 3.375}, {"01": 1.125, "10": 3.375}])
def test_counts_without_names_match_by_position(counts):
    expected = 0.25 * math.log(0.3) + 0.75 * math.log(0.2)
    assert bb.evaluate(bb.build("gray", FRAME), test=counts).test_log_likelihood == pytest.approx(expected, abs=1e-5)
    rows = bb.run(construction="gray", target=FRAME, test=counts, progress=False)
    assert rows["test_log_likelihood"].tolist() == pytest.approx([expected], abs=1e-5)


def test_the_counts_of_one_column_are_not_read_in_their_order():
    np.testing.assert_allclose(bb.target(FRAME["b"].value_counts(normalize=True)), [[0.3, 0.7]])


def test_an_index_that_names_no_patterns_is_refused():
    with pytest.raises(bb.InputError, match="`target`, row 1: .*'5' is not a bit"):
        bb.target(pd.Series([0.25] * 4, index=[5, 6, 7, 8]))


def test_a_network_keeps_its_columns_through_pickle_and_files():
    pets = FRAME.replace({"a": {0: "cat", 1: "dog"}})
    network = bb.build("gray", pets)
    network.save("net.h5")
    test = pd.DataFrame({"b": [0], "a": ["dog"]})
    for each in (network, pickle.loads(pickle.dumps(network)), bb.load("net.h5")):
        assert bb.evaluate(each, test=test).test_log_likelihood == pytest.approx(math.log(0.2), abs=1e-5)


def test_a_loose_bound_gives_no_kernel():
    result = bb.evaluate(bb.Network(rbm=([[0, 0]], [0], [-2000, -4.7]), k=1), target="uniform")
    assert (result.kernel, result.error_kl, result.error_tv) == (None, None, None)
    assert "left out" in result.notes[0]
