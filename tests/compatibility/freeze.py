"""Writes a release's fixture. Run it with a Python that has that release and PyTorch:

python tests/compatibility/freeze.py CHECKOUT_OF_THE_RELEASE VERSION
"""

import importlib
import inspect
import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch

import opwright_models as models
import opwright_tf as tf
from opwright_runtime import Func, Graph, errors
from opwright_runtime.graph import Constant, OpaqueNode

HERE = Path(__file__).parent
BUNDLED_SPECS = """
    _activation Relu _activation_gradient ReluGrad Const Merge Placeholder Switch
    _convolution_2d Conv2D Conv2DBackpropFilter Conv2DBackpropInput
    _float_operands _max_pool_windows MaxPool MaxPoolGrad MaxPoolGradGrad AvgPool AvgPoolGrad
    _random_seeds _random_floats RandomUniform
    _queue_creation _queue_sharing _queue_operation _queue_enqueue _queue_dequeue
    FIFOQueueV2 QueueEnqueueV2 QueueEnqueueManyV2 QueueDequeueV2 QueueSizeV2
""".split()  # noqa: SIM905
# Modules whose whole `__all__` is promised, and names that the manual shows in others.
PUBLIC_MODULES = [
    "opwright_models",
    "opwright_runtime",
    "opwright_runtime.graph",
    "opwright_runtime.graph.passes",
    "opwright_runtime.library",
    "opwright_runtime.testing",
    "opwright_runtime.torch",
]
PUBLIC_NAMES = {
    "opwright_runtime.dtypes": ["handle_value", "make_handle", "name_of", "to_numpy"],
    "opwright_runtime.errors": [
        name for name in vars(errors) if name.endswith("Error")
    ],
    "opwright_runtime.shapes": ["broadcast", "compatible", "format_shape", "merge"],
}


def opwright(*arguments, cwd=None):
    subprocess.run(
        [sys.executable, "-B", "-m", "opwright", *arguments], cwd=cwd, check=True
    )


def add_settings(project, lines):
    settings, table = project / "pyproject.toml", "[tool.opwright]\n"
    settings.write_text(settings.read_text().replace(table, table + lines))


def write_project(project, checkout):
    opwright("init", project, "--package", "frozen_ops")
    for folder in ("specs", "templates"):
        shutil.copytree(HERE / "seed" / folder, project / folder, dirs_exist_ok=True)
    for module in ("custom.py", "rules.py"):
        shutil.copy(HERE / "seed" / module, project / "frozen_ops_kernels")
    (project / "specs/bundled").mkdir()
    for name in BUNDLED_SPECS:
        (spec,) = checkout.glob(f"specs/*/{name}.yaml")
        shutil.copy(spec, project / "specs/bundled")
    add_settings(project, 'templates = "templates"\ntargets = ["torch"]\n')
    opwright("generate", cwd=project)


def write_standalone(project):
    opwright("init", project, "--package", "lone_ops", "--standalone")
    shutil.copy(HERE / "seed/rules.py", project / "lone_ops_kernels")
    for spec in (HERE / "seed/specs/rules").iterdir():
        text = spec.read_text().replace("frozen_ops", "lone_ops")
        (project / "specs/basic" / spec.name).write_text(text)
    add_settings(project, 'targets = ["torch"]\n')
    opwright("generate", cwd=project)


def links(checkout):
    """Each function that the bundled specs name, with the arguments that it takes."""
    specs = "".join(path.read_text() for path in checkout.glob("specs/*/*.yaml"))
    found = {}
    for link in sorted(set(re.findall(r"\bopwright_[\w.]+:\w+", specs))):
        module, name = link.split(":")
        function = getattr(importlib.import_module(module), name)
        is_python = inspect.isfunction(function)
        found[link] = [
            f"{p.name}=" if p.kind is p.KEYWORD_ONLY else p.name
            for p in (
                inspect.signature(function).parameters.values() if is_python else ()
            )
            if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        ]
    return found


def public_names():
    exported = {name: importlib.import_module(name).__all__ for name in PUBLIC_MODULES}
    return exported | PUBLIC_NAMES


def build_graph(ops):
    graph = Graph()
    x = tf.Placeholder(graph, dtype="float32", shape=[None, 2], name="x")
    scale = Constant(graph, np.float32([3, 4]), name="scale")
    scaled = ops.ScaleShift(graph, x, scale, shift=1, name="scaled")
    body = Func("body", {"steps": 3})
    every = ops.EveryAttr(graph, [scaled, x], times=2, body=body, name="every")
    y = tf.Mul(graph, every.outputs.repeated[0], 2, name="y")
    opaque = OpaqueNode(graph, "Foreign", [y], output_count=2, name="opaque")
    for output in opaque.outputs.outputs:
        graph.declare_dtype(output, "int32")
    graph.add_control_edge(tf.NoOp(graph, name="first"), y)
    return graph


def write_stored(folder, ops):
    graph = build_graph(ops)
    models.save(graph, folder / "graph.pb")
    models.save(graph, folder / "graph.pbtxt")
    # A device is one of the facts that a loaded graph keeps in annotations.
    text = (folder / "graph.pbtxt").read_text()
    placed = text.replace('op: "Mul"\n', 'op: "Mul"\n  device: "/cpu:1"\n')
    (folder / "graph.pbtxt").write_text(placed)
    models.save(models.load(folder / "graph.pbtxt", [ops]), folder / "graph.pbtxt")
    (folder / "graph.txt").write_text(f"{graph}\n")
    graph.node("y").annot("a note")
    attrs = ops.EveryAttr.Attrs(
        rate=0.5,
        flag=True,
        mode="fast",
        kind="bfloat16",
        frame=[None, 3],
        table=np.int16([[7]]),
        body=Func("body", {"steps": 3}),
        lambda_=[4],
    )
    objects = {
        "attrs": [attrs, tf.LeakyRelu.Attrs(alpha=0.5)],
        "dialects": [ops.dialect, tf.dialect, graph.node("scale").dialect],
        "error": errors.InvalidArgumentError("too large", op="EveryAttr"),
        "graph": graph,
        "loaded_graph": models.load(folder / "graph.pbtxt", dialects=[ops]),
        "nodes": [graph.node("y"), graph.output("every:1"), graph],
        "results": ops.every_attr([[[1, 2]]], times=1),
        "versions": [build_versions(ops), ops.v1.dialect],
    }
    write_pickles(folder, objects)


def build_versions(ops):
    graph = Graph()
    ops.Grow(graph, ops.v1.Grow(graph, [0.0], name="old"), name="new")
    return graph


def write_stored_standalone(folder, ops):
    graph = ops.runtime.Graph()
    ops.Weigh(graph, [1.0, 2.0], 3, name="weighed")
    write_pickles(folder, {"standalone": [graph, ops.EveryRule.Attrs(scale=2)]})


def write_pickles(folder, objects):
    for name, value in objects.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))


def write_programs(folder):
    ops = importlib.import_module("frozen_ops.torch")
    bundled = importlib.import_module("opwright_tf.torch")

    class Own(torch.nn.Module):
        def forward(self, x, rows):
            weighed = ops.weigh(ops.weigh(x, x), 2.0)
            return ops.every_rule(weighed, rows, with_total=True)

    class Bundled(torch.nn.Module):
        def forward(self, x):
            total = bundled.sum(bundled.mul(bundled.relu(x), 3), [1])
            noise = bundled.random_uniform([2], dtype="float32")
            seeded = bundled.random_uniform([2], dtype="float32", seed=1, seed2=2)
            return total, bundled.top_kv2(x, 1), noise, seeded

    x = torch.tensor([[1.0, 2], [3, 4]])
    programs = {"own": (Own(), (x, torch.tensor([1]))), "bundled": (Bundled(), (x,))}
    for name, (module, inputs) in programs.items():
        program = torch.export.export(module, inputs)
        for node in program.graph.nodes:  # a trace names files of this machine
            node.meta.pop("stack_trace", None)
        torch.export.save(program, folder / f"{name}.pt2")


def write_table(path, table):
    rows = (f"  {json.dumps(key)}: {json.dumps(row)}" for key, row in table.items())
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n")


def main(checkout, version):
    fixture = HERE / "releases" / version
    fixture.mkdir(parents=True)  # a release's fixture is written once
    project = fixture / "project"
    write_project(project, Path(checkout))
    write_standalone(fixture / "standalone")
    write_table(fixture / "links.json", links(Path(checkout)))
    write_table(fixture / "names.json", public_names())
    sys.dont_write_bytecode = True
    for root in (project, fixture / "standalone"):
        sys.path[:0] = [str(root), str(root / "generated")]
    stored = fixture / "stored"
    stored.mkdir()
    write_stored(stored, importlib.import_module("frozen_ops"))
    importlib.import_module("lone_ops.runtime")
    write_stored_standalone(stored, importlib.import_module("lone_ops"))
    write_programs(stored)


if __name__ == "__main__":
    main(*sys.argv[1:])
