"""Generating works on every system, and gives files that every system takes."""

import re
from concurrent.futures import ThreadPoolExecutor

from opwright.render import formatters
from opwright.render.engine import Rendered


def test_no_file_is_named_as_a_windows_device(workspace):
    names = ["Aux", "Aux_", "CON", "Com1", "Com10", "nul"]
    for index, name in enumerate(names):
        workspace.write(f"specs/Prn!/{index}.yaml", f"name: {name}")
    workspace.write("specs/lpt²!/a.yaml", "name: Auxiliary")
    workspace.write("mine/x/op.h.jinja", "{{ op.name }}")
    workspace.generate("--templates", "mine")
    files = workspace.snapshot()
    assert {path: text for path, text in files.items() if path.startswith("x/")} == {
        "x/Aux__.h": b"Aux",
        "x/Aux_.h": b"Aux_",
        "x/CON_.h": b"CON",
        "x/Com1_.h": b"Com1",
        "x/Com10.h": b"Com10",
        "x/Nul_.h": b"nul",
        "x/Auxiliary.h": b"Auxiliary",
    }
    assert {"docs/categories/prn_.md", "docs/categories/lpt²_.md"} <= files.keys()
    assert b"](categories/prn_.md)" in files["docs/CON_.md"]


def test_only_names_that_are_too_long_are_shortened(workspace):
    longest = "A" + "算" * 82
    names = [longest, "A" + "算" * 90, "A" + "算" * 89 + "子", "A" + "算" * 82 + "x"]
    for index, name in enumerate(names):
        workspace.write(f"specs/{index}.yaml", f"name: {name}")
    for index in range(14):  # their stems differ only in the underscores that they gain
        workspace.write(f"specs/{'𠀀' * 60}{index}/a.yaml", f"name: B{index}")
    ops = workspace.library()
    assert [getattr(ops, name).opcode for name in names] == names
    files = workspace.snapshot()
    assert {f"docs/{longest}.md", f"tests/test_{longest.lower()}.py"} <= files.keys()
    assert max(len(path.split("/")[-1].encode()) for path in files) == 255
    links = re.findall(r"\]\((.*?)\)", files["docs/index.md"].decode())
    assert len(set(links)) == 18 + 15 + 2  # ops, categories and two other pages
    assert all(f"docs/{link}" in files for link in links)


def test_formatting_starts_no_more_workers_than_windows_allows(monkeypatch):
    asked = []

    def pool(workers, initializer):
        asked.append(workers)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(formatters, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(formatters.os, "cpu_count", lambda: 128)
    comments = {f"{index}.py": f"# {index} {'-' * 10_000}\n" for index in range(100)}
    files = {path: Rendered(f"{text}x=1".encode()) for path, text in comments.items()}
    assert dict(formatters.format_files(files, "black")) == {
        path: f"{text}x = 1\n".encode() for path, text in comments.items()
    }
    assert asked == [61]
