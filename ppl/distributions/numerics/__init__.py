"""Searches, quadrature and inversion tables, which know nothing of families."""
