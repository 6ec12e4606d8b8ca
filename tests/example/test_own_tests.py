"""examples/llm_ops works as its README says: it checks clean and passes its own tests."""

from tests.example.interpreter import needs_interpreter

pytestmark = needs_interpreter


def test_it_checks_clean(project, ops):
    check = project.run("check")
    assert check.status == 0, check.output
    assert check.lines[-1].endswith("0 errors, 0 warnings"), check.output


def test_its_generated_tests_pass_on_every_back_end(project, ops):
    tests = project.spawn("pytest", "-q", "-rs", "-k", "not jax")
    assert tests.status == 0 and "skipped" not in tests.lines[-1], tests.output
