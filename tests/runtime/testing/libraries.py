"""Small libraries whose generated tests run in this process."""

import re
import runpy
from unittest import SkipTest

FLOATS = "T: {type: dtype, choices: [floats]}"


def generate(workspace, specs, kernels):
    """Each op's kernel is the function of its name in lower case."""
    for name, text in specs.items():
        spec = workspace.write(f"specs/{name}.yaml", text)
        head = f"name: {name}\nkernel: drawn_kernels:{name.lower()}\n"
        spec.write_text(head + spec.read_text().replace("FLOATS", FLOATS))
    workspace.write("drawn_kernels.py", kernels)
    return workspace.library("drawn_ops")


def module_of(workspace, name):
    stem = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    path = workspace.root / f"generated/tests/test_{stem}.py"
    return runpy.run_path(str(path))


def failures(workspace, name):
    """The error of each generated test that doesn't pass, by the test's name."""
    found = {}
    for key, test in module_of(workspace, name).items():
        if key.startswith("test_"):
            try:
                test()
            except (Exception, SkipTest) as error:
                found[key] = error
    return found
