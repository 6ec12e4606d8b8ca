"""Compiles a library's C++ kernels for development, with the wheel's own CMake project."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path

from opwright_runtime.native.binary import MODULE, RECORD, file_digest

from .diagnostics import UserError

_SANITIZE = (
    "-g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all "
    "-fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS"
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_NOISE = re.compile(r"g?make\S*: \*\*\* \[|\[[ \d]+%\] Built target |Consolidate ")


def compile_library(root: Path, out: Path, sanitize: bool) -> tuple[Path, str]:
    """The binary, and the variables that a Python must start with to load it."""
    source, record = (out / "native").resolve(), out / RECORD
    compiler, cmake = _find_compiler(), _find_cmake()
    environment = _sanitizer_environment(compiler) if sanitize else ""
    folder = record.parent / ("sanitize" if sanitize else "release")
    mode = "Debug" if sanitize else "Release"
    options = [
        f"-DCMAKE_BUILD_TYPE={mode}",
        f"-DCMAKE_CXX_FLAGS_DEBUG={_SANITIZE}",
        f"-DOPWRIGHT_PROJECT={root.resolve().as_posix()}",
        f"-DPython_EXECUTABLE={sys.executable}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    ]
    _prepare(folder, [str(source), *compiler, *options])
    # Before the compiler reads them, so that an edit during the build shows.
    sources = {
        os.path.relpath(file, record.parent.resolve()): file_digest(file)
        for file in _own_sources(source.glob("src/*.entry.cpp"), root.resolve(), source)
    }
    _configure([cmake, "-S", source, "-B", folder, *options], source)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    _build([cmake, "--build", folder, "--config", mode, "--parallel", jobs], out)
    binary = folder / (MODULE + (".pyd" if os.name == "nt" else ".abi3.so"))
    built = {
        "binary": f"{folder.name}/{binary.name}",
        "environment": environment,
        "sources": sources,
    }
    staged = record.with_suffix(".new")
    staged.write_text(json.dumps(built, indent=2))
    staged.replace(record)
    return binary, environment


def _find_cmake() -> str:
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    if cmake := shutil.which("cmake", path=os.pathsep.join(folders)):
        return cmake
    message = "the build needs CMake; run `pip install cmake`"
    raise UserError.at("opwright", "no-compiler", message)


def _find_compiler() -> list[str]:
    """The command that CMake will choose. On Windows, CMake looks for one itself."""
    named = shlex.split(os.environ.get("CXX", ""))
    for command in [named] if named else (["c++"], ["g++"], ["clang++"]):
        if os.name == "nt" or shutil.which(command[0]):
            return command
    cause = f"CXX names {named[0]}, which is missing" if named else "there is none"
    message = (
        f"the build needs a C++17 compiler, and {cause}; install g++ or clang++, "
        "or set CXX to the path of one"
    )
    raise UserError.at("opwright", "no-compiler", message)


def _sanitizer_environment(compiler: Sequence[str]) -> str:
    """Python is not sanitized itself, so it must load the sanitizer before all else."""
    if sys.platform != "linux":
        raise UserError.at("opwright", "no-sanitizer", "--sanitize works only on Linux")

    def ask(option: str) -> str:
        done = subprocess.run([*compiler, option], capture_output=True, text=True)
        return done.stdout.strip()

    is_clang = "clang" in ask("--version")
    asan = f"libclang_rt.asan-{os.uname().machine}.so" if is_clang else "libasan.so"
    # It wraps `throw`, and looks for the real one only as the process starts.
    libraries = [ask(f"-print-file-name={name}") for name in (asan, "libstdc++.so")]
    if not os.path.isabs(libraries[0]):
        package = "libclang-rt-dev" if is_clang else "libasan"
        message = (
            f"{compiler[0]} has no {asan}; install it (its package is like {package})"
        )
        raise UserError.at("opwright", "no-sanitizer", message)
    preload = shlex.quote(":".join(map(os.path.realpath, libraries)))
    options = "detect_leaks=0:allocator_may_return_null=1"
    return f"LD_PRELOAD={preload} ASAN_OPTIONS={options}"


def _prepare(folder: Path, setup: list[str]) -> None:
    """Empties the folder if CMake's cache is for another place, compiler or Python."""
    flags = [os.environ.get(name, "") for name in ("CXXFLAGS", "LDFLAGS")]
    file, wanted = folder / "setup.json", json.dumps([*setup, *flags])
    if folder.exists() and not (file.is_file() and file.read_text() == wanted):
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(wanted)
    (folder.parent / ".gitignore").write_text("*\n")


def _own_sources(entries: Iterable[Path], root: Path, generated: Path) -> list[Path]:
    """The project's files that the entry points include, directly or not."""
    pending = [*entries]
    for file in pending:
        for name in _INCLUDE.findall(file.read_text("utf-8-sig", "replace")):
            places = ((folder / name).resolve() for folder in (file.parent, root))
            found = next(filter(Path.is_file, places), None)
            if found is not None and found not in pending:
                pending.append(found)
    own = [file for file in pending if not file.is_relative_to(generated)]
    return [*own, root / "native.cmake"]


def _configure(command: Sequence[str | Path], source: Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        print(done.stdout, done.stderr, sep="", end="", file=sys.stderr)
        message = "CMake can't set up the build; its messages are above"
        raise UserError.at(
            os.path.relpath(source / "CMakeLists.txt"), "compile", message
        )


def _build(command: Sequence[str | Path], out: Path) -> None:
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            if not _NOISE.match(line):
                print(line, end="", file=sys.stderr, flush=True)
    if process.returncode:
        message = "the kernels don't compile; the compiler's messages are above"
        raise UserError.at(out / "native", "compile", message)
