"""Reads the files that a SavedModel's ops name, from its own folder only."""

import os
from pathlib import Path

from opwright_graphdef import MalformedFileError, Message
from opwright_graphdef.files import reading
from opwright_graphdef.messages import AssetFileDef
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError, ResourceExhaustedError

from .meta_graphs import parse_item


class Assets:
    """`spare_bytes` is what the model's tensors may still take."""

    def __init__(self, meta: Message, folder: Path, spare_bytes: int) -> None:
        self.folder, self.spare_bytes = folder, spare_bytes
        listed = meta.asset_file_def or [
            parse_item(AssetFileDef, item.value)
            for item in meta.collection_def["saved_model_assets"].any_list.value
        ]
        self.paths: dict[str, bytes] = {
            each.tensor_info.name: os.fsencode(folder / "assets" / each.filename)
            for each in listed
        }
        """By tensor. The graph itself has the paths on the machine that exported it."""

    def locate(self, filename: Array, suffix: str = "") -> Path:
        """The path that a tensor holds, if it leads to a file in the model's folder."""
        if filename.dtype != object or filename.size != 1 or b"\0" in filename.item():
            raise InvalidArgumentError("the file's name must be one string")
        path = Path(os.fsdecode(filename.item()) + suffix)
        real_folder = os.path.realpath(self.folder)
        if not Path(os.path.realpath(path)).is_relative_to(real_folder):
            reason = f"the model may read only files within its folder, {self.folder}"
            raise MalformedFileError(reason, path)
        if os.path.exists(path) and not os.path.isfile(path):
            raise MalformedFileError("this is not a regular file", path)
        return path

    def read(self, path: Path) -> bytes:
        with reading(path):
            self.charge(path.stat().st_size, f"the file {path}")
            return path.read_bytes()

    def charge(self, size: int, label: str) -> None:
        if size > self.spare_bytes:
            raise ResourceExhaustedError(
                f"{label} needs {size:,} bytes, which is too large: "
                "the limit for all of a graph's tensors is 2 GiB"
            )
        self.spare_bytes -= size
