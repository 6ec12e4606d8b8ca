"""`opwright check`."""

import sys
from contextlib import redirect_stdout

import typer

from ..config import Config, load_config
from ..diagnostics import Diagnostic, UserError
from ..reporting import Format, counted, format_report
from ..requirements import undeclared
from .options import FormatOption, SpecsArgument


def check(specs: SpecsArgument = None, style: FormatOption = Format.TEXT) -> None:
    """Validate and lint the specs, and check their kernel links. Writes nothing."""
    try:
        count, problems = _find_problems(load_config(specs=specs))
    except UserError as error:
        count, problems = 0, error.diagnostics
    print(format_report(problems, style), end="")
    errors = sum(problem.severity == "error" for problem in problems)
    if style is Format.TEXT:
        warnings = counted(len(problems) - errors, "warning")
        print(f"{counted(count, 'op')}: {counted(errors, 'error')}, {warnings}")
    raise typer.Exit(1 if errors else 0)


def _find_problems(config: Config) -> tuple[int, list[Diagnostic]]:
    from ..resolve.op_names import name_ops
    from ..spec.benchmarks import check_benchmark_calls
    from ..spec.draws import check_draws
    from ..spec.heirs import Findings
    from ..spec.links import check_links, check_native_files
    from ..spec.lint import lint
    from ..spec.loader import read_specs
    from ..standalone import dependencies
    from ..standalone.copy import lend_runtime

    specs, problems = read_specs(config.specs)
    findings = Findings()
    findings.add(problems)
    sys.dont_write_bytecode = True
    folders = (config.root, config.specs.resolve().parent, config.out)
    sys.path += [str(folder.resolve()) for folder in folders]
    # What a kernel's module prints must not end up inside the report.
    with redirect_stdout(sys.stderr):
        if config.standalone:
            lend_runtime(config)
        for spec in specs:
            own = list(lint(spec))
            own += check_native_files(spec, config.root)
            if config.standalone:
                own += dependencies.in_links(spec, config)
            if not spec.lost_entries:
                (names,) = name_ops([spec])
                inputs = [*names.input_params.values()]
                own += check_links(spec, inputs, names.kernel_keywords)
            if not any(p.severity == "error" for p in (*problems, *own)):
                own += [*check_draws(spec), *check_benchmark_calls(spec)]
            findings.add(own, spec.op.name, spec.file)
    if config.standalone:
        findings.add(dependencies.in_kernels(specs, config))
    imported = {*config.targets, *(spec.op.arrays for spec in specs)}
    findings.add(undeclared(imported, config))
    return len(specs), findings.report()
