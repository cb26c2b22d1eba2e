"""Rare events beside OpenTURNS: the output of `benchmarks/rare.py`."""

from benchmarks.timing import python


def run(effort):
    print(f"\n{python('-m', 'benchmarks.rare', *['--quick'] * effort.quick).remark}", end="")
