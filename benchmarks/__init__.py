"""Measurements of speed and calibration. `python -m benchmarks --help` lists the timed ones."""
