"""How often `ok` intervals hold the exact answer: `python -m benchmarks.calibration`."""
