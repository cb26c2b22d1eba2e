"""The compiler's limits. docs/language.md lists them."""

MAX_DEPTH = 200
"""Levels of brackets, operators and function calls inside one another."""

MAX_EXPANSION = 200_000
"""Operations that come from writing out function calls and the queries of loops."""

MAX_STORED = 100_000
"""Elements of a random array that is kept whole, for sorting or for reading out of order."""

MAX_LISTED = 10_000
"""Elements of a random array that is taken apart: an argument, or the columns of a sample."""

MAX_RUNS = 1_000
"""Loops that fill one array."""

MAX_COUPLED = 2_000
MAX_QUERIES = 1_000
MAX_SCENARIOS = 100
