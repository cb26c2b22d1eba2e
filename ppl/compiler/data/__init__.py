"""Numbers from CSV, TSV and .xlsx files, as `data(...)` reads them.

A file that could mean two things is an error, never a guess. Errors have no span.
"""

from ppl.compiler.data.column import read_column
from ppl.compiler.data.table import read_table

__all__ = ["read_column", "read_table"]
