"""Finding where a rare event happens. `explorer` drives the rest."""
