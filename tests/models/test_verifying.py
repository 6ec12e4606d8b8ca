import numpy as np
import pytest

import opwright_tf as ops
from opwright_models.verifying import MissingFeedError, compare_graphs, complete_feeds
from opwright_runtime import Graph


def scaled(factor, shape=(None, 2)):
    graph = Graph()
    x = ops.Placeholder(graph, dtype="float32", shape=shape, name="x")
    ops.Mul(graph, x, factor, name="y")
    return graph


@pytest.mark.parametrize("error, is_tolerable", [(2**-16, True), (2**-10, False)])
def test_a_difference_is_judged_by_the_largest_value(error, is_tolerable):
    feeds = {"x": np.float32([[1, -8]])}
    found = compare_graphs(scaled(1.0), scaled(1 + error), ["y"], feeds)
    assert found == [("y", 8 * error, 8, is_tolerable)]


def test_an_input_without_a_feed_gets_random_values_if_its_rank_is_known():
    graph = scaled(1.0, [None, None, 3])
    assert complete_feeds(graph, graph, [], {})["x:0"].shape == (1, 64, 3)
    graph = scaled(1.0, None)
    with pytest.raises(MissingFeedError) as caught:
        complete_feeds(graph, graph, [], {})
    assert caught.value.output.name == "x:0"
