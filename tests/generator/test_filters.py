import math
import re

import jinja2
import numpy as np
import pytest

from opwright.targets.filters import FILTERS
from tests.workspace import REPOSITORY


def evaluate(expression, **variables):
    environment = jinja2.Environment()
    environment.filters.update(FILTERS)
    return environment.compile_expression(expression)(**variables)


def test_the_manual_shows_what_each_filter_gives():
    page = (REPOSITORY / "docs/templates.md").read_text()
    rows = re.findall(r"^\| `(.*) \\\| ((\w+).*)` \| `(.*)` \|$", page, re.MULTILINE)
    assert {name for _, _, name, _ in rows} == set(FILTERS)
    for value, call, _, expected in rows:
        assert evaluate(f"{value} | {call}").rstrip("\n") == expected


@pytest.mark.parametrize(
    ("call", "value", "expected"),
    [
        ("cpp_literal", (True, None, -(2**63)), "{true, std::nullopt, INT64_MIN}"),
        ("cpp_literal", 'é1"??/\\', r'"\303\2511\042\077\077/\134"'),
        ("cpp_literal", "a\0\udcff", r'std::string("a\000\377", 3)'),
        ("cpp_literal", math.nan, "std::numeric_limits<double>::quiet_NaN()"),
        ("cpp_literal", 1e300, "1e+300"),
        ("cpp_literal('float')", -1e300, "-std::numeric_limits<float>::infinity()"),
        ("cpp_literal('float')", (1e-60, 1e-4), "{0.0f, 0.0001f}"),
        ("cpp_name", "2d>x", "n2d_x"),
        ("python_literal", (-math.inf,), "(-np.inf,)"),
        ("python_literal", np.int8([1]), 'np.array([1], "int8")'),
        ("comment('# ')", "a\\ \r\rb\0", "# a\n#\n# b\\x00\n"),
        ("comment('# ')", "", ""),
    ],
)
def test_awkward_values(call, value, expected):
    assert evaluate(f"value | {call}", value=value) == expected


def test_cpp_has_no_literal_for_a_tensor():
    with pytest.raises(TypeError, match="no literal for array"):
        evaluate("value | cpp_literal", value=np.int8([1]))
