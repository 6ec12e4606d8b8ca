"""The pages of a library with versions."""

import pytest

from tests.generator.versions.library import write_library, write_specs


def pages_of(workspace):
    workspace.generate()
    files = workspace.snapshot("generated/docs")
    return {path.removesuffix(".md"): data.decode() for path, data in files.items()}


@pytest.fixture
def pages(workspace):
    return pages_of(write_library(workspace))


def test_a_page_says_which_versions_it_describes(pages):
    old, new = pages["Scale-1"], pages["Scale"]
    assert "# Scale (versions 1 to 2)\n" in old and "# Scale\n" in new
    assert "describes versions 1 to 2 of the library" in old
    assert "[version 3 and later](Scale.md)" in old
    assert "describes version 3 and later of the library" in new
    assert "[versions 1 to 2](Scale-1.md)" in new
    assert "Version 4 removed the op." in pages["Twice"]
    assert "removed" not in old
    assert "`visit_v1_scale` on the package's own" in old


def test_a_page_lists_what_changed(pages):
    assert "## Changes" not in pages["Scale-1"]
    assert (
        "| The default of attr factor changed from 2.0 to 10.0 | Yes | `default-changed` |"
    ) in pages["Scale"]


def test_a_change_stays_text(workspace):
    attr = "name: A, since: %d, attrs: {a: {type: string, default: '%s'}}"
    write_specs(workspace, attr % (1, "x"), attr % (2, "<b>|*"), attr % (3, "<b>|*"))
    pages = pages_of(workspace)
    assert r"'&lt;b&gt;\|\*'" in pages["A-2"]
    assert "The signature and rules are the same" in pages["A"]


def test_examples_import_their_version(pages):
    assert "import ops.v1 as ops" in pages["Scale-1"]
    assert "import ops\n" in pages["Scale"]
    assert "import ops.v1 as ops" in pages["Negate"]  # whose example calls Scale


def test_a_name_in_prose_leads_to_the_last_page(pages):
    assert "[Scale](Scale.md)" in pages["Negate"]


def test_each_version_has_a_page(pages):
    assert "[1](versions/v1.md)" in pages["index"]
    assert "Scale-1.md" not in pages["index"] and "Legacy" not in pages["index"]
    assert "**Added:** [Twice](../Twice.md)\n" in pages["versions/v2"]
    assert "| [Scale](../Scale-1.md) | 1 |" in pages["versions/v2"]
    assert "**Changed:** [Scale](../Scale.md)\n" in pages["versions/v3"]
    assert "**Removed:** [Twice](../Twice.md)\n" in pages["versions/v4"]
    assert "[Twice](../Twice.md)" in pages["categories/legacy"]


def test_the_site_builds_without_a_dead_link(pages, workspace):
    run = workspace.run("docs", "build")
    assert run.status == 0 and "warning" not in run.output, run.output
    for page in ("Scale-1", "Twice", "versions/v2"):
        assert (workspace.root / "site" / page / "index.html").is_file()
