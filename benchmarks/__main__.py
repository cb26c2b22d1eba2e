"""Times ppl beside its peers, and prints Markdown. It needs `pip install -e ".[peers,dask]"`."""

import argparse
import importlib
import os
import sys
import tempfile
import time

SECTIONS = [
    "models",
    "rewritten",
    "families",
    "startup",
    "compiling",
    "precision",
    "throughput",
    "analysis",
    "output",
    "extensions",
    "scaling",
    "cluster",
    "rare",
]
AVX2 = {
    "PPL_CPU": "haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it all runs")
    parser.add_argument("--avx2", action="store_true", help="limit ppl and every peer to AVX2")
    call = parser.parse_args()
    for name in set(call.sections) - set(SECTIONS):
        parser.error(f"there is no section {name}; the sections are {', '.join(SECTIONS)}")

    with tempfile.TemporaryDirectory() as bytecode:
        # Libraries read these on import. BLAS threads would only compete with the peers' own.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(PYTHONPYCACHEPREFIX=bytecode, OPENBLAS_NUM_THREADS="1")
        os.environ.update(AVX2 if call.avx2 else {})
        from benchmarks import report
        from benchmarks.timing import FULL, QUICK

        report.preamble(call.quick, call.avx2)
        for name in call.sections or SECTIONS:
            start = time.perf_counter()
            importlib.import_module(f"benchmarks.sections.{name}").run(
                QUICK if call.quick else FULL
            )
            print(f"[{name}: {time.perf_counter() - start:.0f} s]", file=sys.stderr)
    for fault in report.faults:
        print(f"wrong: {fault}", file=sys.stderr)
    return 1 if report.faults else 0


if __name__ == "__main__":
    sys.exit(main())
