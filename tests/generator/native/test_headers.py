"""The headers of `--target native`."""

import shutil
import subprocess

import pytest

from tests.workspace import REPOSITORY

ODD = r"""
name: Class
summary: Ends in a backslash\
description: "A trigraph??/\nand \u202e"
attrs:
  text: {type: string, default: "a\"\\\0??/\né", doc: "One\nTwo\\"}
  lambda: {type: float, default: -.inf}
  least: {type: int, default: -9223372036854775808}
  errno: {type: number, default: 2.5}
  EOF: {type: bool}
  attrs: {type: shape, default: null}
  shapes: {type: list(shape), default: [[1, null], null, []]}
  absent: {type: list(int), optional: true}
  table: {type: tensor, default: [1]}
"""
MAIN = """
#include <cassert>
#include <cerrno>
#include <cmath>
#include <cstdio>

#include "my_ops/class_.h"
#include "my_ops/eof.h"
#include "my_ops/fused_batch_norm_v2.h"
#include "my_ops/grow.h"
#include "my_ops/grow_v1.h"

int main() {
  const my_ops::FusedBatchNormV2::Attrs defaults;
  const auto attrs = my_ops::FusedBatchNormV2::Attrs().Epsilon(1e-3).IsTraining(false);
  assert(defaults.epsilon_ == 1e-4 && defaults.is_training_);
  assert(attrs.epsilon_ == 1e-3 && !attrs.is_training_ && attrs.data_format_ == "NHWC");

  const auto odd = my_ops::Class::Attrs().EOF__(true).Attrs_({2, 3});
  assert(odd.text_.size() == 10 && odd.text_[3] == 0 && odd.lambda_ == -INFINITY);
  assert(odd.least_ == INT64_MIN && odd.errno_.real == 2.5 && odd.EOF_);
  assert(odd.attrs_->size() == 2 && (*odd.shapes_[0])[1] == -1 && !odd.shapes_[1]);
  assert(!odd.absent_ && odd.Absent({1}).absent_);
  static_cast<void>(my_ops::EOF_::Attrs());
  assert(my_ops::v1::Grow::Attrs().by_ == 1 && my_ops::Grow::Attrs().by_ == 2);
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_they_compile_and_hold_the_defaults(workspace, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    shutil.copytree(REPOSITORY / "specs", workspace.root / "specs/bundled")
    for file in [*workspace.root.glob("specs/bundled/**/[!_]*.yaml")]:
        if not file.name.startswith("FusedBatchNorm"):
            file.unlink()
    workspace.write("specs/odd.yaml", ODD)
    workspace.write("specs/eof.yaml", "name: EOF")
    for version in (1, 2):
        attrs = f"attrs: {{by: {{type: int, default: {version}}}}}"
        workspace.write(
            f"specs/{version}.yaml", f"name: Grow\nsince: {version}\n{attrs}"
        )
    workspace.generate("--target", "native", "--package", "my_ops")
    workspace.write("main.cpp", MAIN)
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-Igenerated/native/include"]
    subprocess.run([compiler, *flags, "main.cpp", "-o", "main"], check=True)
    subprocess.run(["./main"], check=True)


def test_docs_become_comments(workspace):
    workspace.add_scale_shift()
    workspace.generate("--target", "native")
    header = workspace.snapshot()["native/include/ops/scale_shift.h"].decode()
    assert "/// Multiplies each channel by a scale and adds a constant.\n" in header
    assert "    /// Added last.\n    ///\n    /// Defaults to 0.001.\n" in header
    assert '/// Takes "exact", "fast". Defaults to "exact".\n' in header
