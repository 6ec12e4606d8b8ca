"""The bundled library's pages are true."""

import contextlib
import io
import re
import warnings

import pytest

from opwright_runtime import fresh_state
from tests.workspace import REPOSITORY

PAGES = sorted((REPOSITORY / "generated/docs").glob("[A-Z]*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_print_what_their_comments_say(page):
    section = re.search(r"^## Examples\n(.*?)^## ", page.read_text(), re.M | re.S)
    for code in re.findall(
        r"^```python\n(.*?)^```", section[1] if section else "", re.M | re.S
    ):
        if "# raises" in code:
            continue  # the generated tests run these
        printed = io.StringIO()
        quiet = warnings.catch_warnings(action="ignore")
        with fresh_state(), quiet, contextlib.redirect_stdout(printed):
            exec(code, {})
        comments = re.findall(r"(?:^|\)  )# ?(.*)", code, re.M)
        assert [line.rstrip() for line in printed.getvalue().splitlines()] == comments
