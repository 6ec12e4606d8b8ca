"""The models in `exported/`, and their results, are TensorFlow's.

`python -m tests.oracle.saved_models --record --only NAME` writes them.
"""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from google.protobuf import text_format

import opwright_models as models
from opwright_graphdef import GraphDef, SavedModel, read_message
from opwright_runtime import Session, errors
from opwright_runtime.graph import verify

EXPORTED = Path(__file__).parent / "exported"
TRAINED = "slices_and_shards_references"


def require_tensorflows_results(graph, folder):
    inputs, outputs = models.signatures(EXPORTED / folder)["serving_default"]
    recorded = np.load(EXPORTED / folder / "tensors.npz")
    feeds = {name: recorded[key] for key, name in inputs.items()}
    results = Session(graph).run(outputs.values(), feeds)
    for key, got in zip(outputs, results, strict=True):
        want = recorded[key]
        if want.dtype.kind == "S":
            assert got.tolist() == want.tolist()
        else:
            np.testing.assert_allclose(got, want, 1e-5, 1e-5, strict=True)


@pytest.fixture
def model(workspace):
    """A copy of a model that was trained, with two shards."""
    return Path(shutil.copytree(EXPORTED / TRAINED, workspace.root / "model"))


def edit(folder, change):
    message = read_message(folder / "saved_model.pb", SavedModel)
    change(message)
    (folder / "saved_model.pb").write_bytes(message.SerializeToString())


def outputs_of(folder):
    return models.signatures(folder)["serving_default"].outputs.values()


def add_training(message):
    signature = message.meta_graphs[0].signature_def["train"]
    signature.inputs["x"].name, signature.outputs["step"].name = "x:0", "model/Momentum"


@pytest.mark.filterwarnings("ignore:.*byte order mark")
@pytest.mark.parametrize("folder", sorted(path.name for path in EXPORTED.iterdir()))
def test_a_model_gives_tensorflows_results(folder, tmp_path):
    loaded = models.load(EXPORTED / folder)
    small = models.optimize(loaded)
    assert verify(small) == [] and all(map(small.can_run, small))
    models.save(small, tmp_path / "small.pb")
    for graph in (loaded, small, models.load(tmp_path / "small.pb")):
        require_tensorflows_results(graph, folder)
    library = read_message(tmp_path / "small.pb", GraphDef).library.function
    assert not any("traced" in function.signature.name for function in library)


def test_a_model_pickles_and_saves_as_it_was_loaded(tmp_path):
    loaded = models.load(EXPORTED / "nested_functions" / "saved_model.pb")
    models.save(pickle.loads(pickle.dumps(loaded)), tmp_path / "m.pbtxt")
    require_tensorflows_results(models.load(tmp_path / "m.pbtxt"), "nested_functions")


def test_signatures_name_tensors():
    ((name, signature),) = models.signatures(EXPORTED / "nested_functions").items()
    assert name == "serving_default"
    assert signature.inputs == {"n": "serving_default_n:0", "x": "serving_default_x:0"}
    assert signature.outputs["output_1"] == "StatefulPartitionedCall:1"


def test_a_text_model_may_have_fields_that_loading_does_not_need(model):
    message = read_message(model / "saved_model.pb", SavedModel)
    text = text_format.MessageToString(message)
    (model / "saved_model.pb").unlink()
    text = text.replace("meta_graphs {", "meta_graphs { object_graph_def { nodes {} }")
    (model / "saved_model.pbtxt").write_text(f"\ufeff# exported\r\n{text}")
    require_tensorflows_results(models.load(model), TRAINED)


def test_tags_choose_among_graphs(model):
    def retag(message):
        message.meta_graphs[0].meta_info_def.tags[:] = ["train", "gpu"]

    edit(model, retag)
    require_tensorflows_results(models.load(model), TRAINED)
    edit(model, lambda m: m.meta_graphs.add(meta_info_def={"tags": ["serve"]}))
    require_tensorflows_results(models.load(model, tags=["gpu", "train"]), TRAINED)
    assert models.signatures(model, tags="serve") == {}
    known = r"\['gpu', 'train'\] and \['serve'\]"
    with pytest.raises(errors.InvalidArgumentError, match=f"by its tags.*{known}"):
        models.load(model)
    with pytest.raises(errors.NotFoundError, match=rf"tags \['gpu'\], only {known}"):
        models.signatures(model, tags=["gpu"])


def test_a_signature_that_trains_is_refused_and_others_run(model, tmp_path):
    edit(model, add_training)
    graph = models.load(model)
    require_tensorflows_results(graph, TRAINED)
    message = r"\(ApplyMomentum\): it changes a variable, as training does"
    with pytest.raises(errors.UnimplementedError, match=message):
        Session(graph).run(["model/Momentum"])
    with pytest.raises(errors.UnimplementedError, match=message):
        models.optimize(graph, ["x"], ["model/Momentum"])
    with pytest.warns(UserWarning, match="TensorFlow will refuse.*optimise the graph"):
        models.save(graph, tmp_path / "whole.pb")


def test_an_update_is_refused_only_where_it_would_be_seen(workspace):
    folder = shutil.copytree(EXPORTED / "idle_updates_references", "model")
    feeds, (y,) = {"x": np.ones((1, 4), "float32"), "n": 1}, outputs_of(folder)
    session = Session(models.load(folder))
    with pytest.raises(errors.UnimplementedError, match="AssignSub.*it changes"):
        session.run([y], {**feeds, "model/training": True})
    with pytest.raises(errors.InvalidArgumentError, match="Assert"):
        session.run([y], {**feeds, "n": 0})  # what the counter waited for still runs

    def read_the_counter(message):
        signature = message.meta_graphs[0].signature_def["count"]
        signature.outputs["calls"].name = "model/calls/read:0"

    edit(Path(folder), read_the_counter)
    with pytest.raises(errors.UnimplementedError, match=r"\(Assign\): it changes"):
        Session(models.load(folder)).run([y], feeds)


@pytest.mark.parametrize(
    "name", ["index", "data-00000-of-00002", "data-00001-of-00002"]
)
def test_a_damaged_file_is_named(model, name):
    path = model / "variables" / f"variables.{name}"
    data = path.read_bytes()
    flipped = [
        data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        for at in (0, 99, len(data) - 1)
    ]
    for damaged in (b"", data[:-1], *flipped):
        path.write_bytes(damaged)
        with pytest.raises(
            errors.InvalidArgumentError, match=f"{name}: .*(trunc|alter)"
        ):
            models.load(model)
    path.unlink()
    with pytest.raises(FileNotFoundError, match=f"{name}: there is no such file"):
        models.load(model)


def test_the_checkpoint_must_fit_the_graph(model):
    def widen(message):
        nodes = {node.name: node for node in message.meta_graphs[0].graph_def.node}
        nodes["model/rows/part_0"].attr["shape"].shape.dim[1].size = 5

    edit(model, widen)
    message = r"'model/rows/part_0' is float32\[100, 5\], but .* float32\[100, 4\]"
    with pytest.raises(errors.InvalidArgumentError, match=message):
        models.load(model)
    other = EXPORTED / "nested_functions" / "variables"
    shutil.copytree(other, model / "variables", dirs_exist_ok=True)
    with pytest.raises(
        errors.InvalidArgumentError, match="index: .* has no tensor 'model"
    ):
        models.load(model)


def test_the_commands_go_by_a_signatures_keys(model, workspace):
    def run(line):
        return workspace.run("graph", *line.split())

    edit(model, add_training)
    shown = run("show model").output
    assert "Signatures:\n  serving_default  (shown)\n  train\n" in shown
    assert "  x  float32[?, 4]  x:0\n" in shown and shown.endswith(
        "Missing ops: none\n"
    )
    assert "ApplyMomentum" in run("show model --signature train").output

    recorded = np.load(model / "tensors.npz")
    np.savez("in.npz", x=recorded["x"], n=recorded["n"])
    assert run("run model --feed in.npz --out out.npz").status == 0
    assert list(np.load("out.npz")) == ["y0", "y1", "y2"]
    np.testing.assert_allclose(np.load("out.npz")["y0"], recorded["y0"], 1e-5, 1e-6)
    assert run("run model --feed in.npz --output y1").lines[1:] == ["  y1  float32[4]"]

    assert run("optimize model --out small.pb --verify").status == 0
    require_tensorflows_results(models.load("small.pb"), TRAINED)
    for line, message in {
        "run model --signature train": "it changes a variable",
        "run model --signature nope": "the file has serving_default, train",
        "run model --output y9": "the signature has only y0, y1, y2",
        "run model --tag gpu": "no graph has the tags",
        "show small.pb --signature train": "the file has none",
        "optimize model --out model/saved_model.pb": "part of the SavedModel",
    }.items():
        status, output = run(line)
        assert status == 1 and message in output
