"""Time gpuarr beside other array libraries, and check its values against NumPy's.

Times are medians of warm batches on random data, on gpuarr's default device. A case's floor is the
time that its bytes take at the best bandwidth measured in the same run. The exit status is 1 if
gpuarr raised an error or gave a wrong value; a missed target is only reported.

Results are kept alive until they have been computed. Unless the environment says otherwise, gpuarr
fuses and waits for its kernels: GPUARR_FUSE=1 and GPUARR_JIT=wait. The group cpu always times the
cpu device against NumPy, and first-call, programs and first-run start a process for each case.

The full scale is made for a card with 80 GB and a host with 64 GiB, when all rivals are timed.
"""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .case import Scale
from .libraries import RIVALS
from .programs import DEFAULT_FILES
from .report import Report
from .suite import Options, Suite
from .targets import TARGETS

_COMMAND = "python -m tests.benchmarks"
_DTYPES = sorted({np.dtype(code).name for code in "?bhiqBHIQefdFD"})


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    chosen = parser.parse_intermixed_args(arguments)
    # Found now, a mistake costs no measurement.
    for path in (chosen.json, chosen.markdown):
        if path is not None and (path.is_dir() or not path.parent.is_dir()):
            parser.error(f"cannot write to {path}")

    for path in chosen.programs:
        if not path.is_file():
            parser.error(f"there is no file {path}")

    options = Options(
        groups=list(dict.fromkeys(chosen.groups or TARGETS)),
        only=chosen.only,
        rivals=chosen.rivals,
        scale=Scale(chosen.scale),
        sweep_dtype=chosen.dtype,
        check=not chosen.no_check,
        programs=[path.resolve() for path in chosen.programs] or DEFAULT_FILES,
    )
    report = Report(chosen.json, chosen.markdown)
    report.state("command", f"{_COMMAND} {shlex.join(arguments)}".strip())
    Suite(options, report).run()

    if not report.rows:
        parser.error(f"no case's title contains {' or '.join(map(repr, chosen.only))}")
    measured = sum(row.available for row in report.rows)
    broken = sum(row.broken for row in report.rows)
    outcome = (
        f"{broken} wrong or failed" if options.check else f"{broken} failed, values NOT CHECKED"
    )
    print(f"\n{measured} cases run, {outcome}", flush=True)
    return 1 if broken else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=_COMMAND, description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "groups", nargs="*", type=_group, metavar="GROUP", help=f"{', '.join(TARGETS)} (all)"
    )
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="SUBSTRING",
        help="run the cases whose title contains this; may be repeated",
    )
    parser.add_argument(
        "--rivals",
        type=_rival_list,
        metavar="NAMES",
        help=f"some of {','.join(RIVALS)}, or none (those installed; on the cpu device, numpy). "
        "torch brings torch.compile and torch-memory-saver. The sweep times rivals only if they "
        "are named and it is the only group",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every measurement")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the tables")
    parser.add_argument(
        "--scale",
        choices=[scale.value for scale in Scale],
        default=Scale.FULL.value,
        help="small runs in seconds, and its times mean little (full)",
    )
    parser.add_argument(
        "--dtype",
        choices=_DTYPES,
        default="float32",
        metavar="DTYPE",
        help="of the sweep (float32)",
    )
    parser.add_argument(
        "--programs",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="for the groups programs and first-run; may be repeated (analyses.py and "
        "simulations.py, which show the form)",
    )
    parser.add_argument("--no-check", action="store_true", help="skip the comparison with NumPy")
    return parser


def _group(name: str) -> str:
    if name not in TARGETS:
        raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(TARGETS)}")
    return name


def _rival_list(text: str) -> list[str]:
    names = [] if text == "none" else list(dict.fromkeys(text.split(",")))
    for name in names:
        if name not in RIVALS:
            raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(RIVALS)}")
    return names
