"""The 12-date Asian option in QMCPy, with paths built from principal components."""

import qmcpy

from benchmarks.timing import Answer, timed


def asian(tolerance):
    def solve():
        option = qmcpy.FinancialOption(
            qmcpy.DigitalNetB2(12, seed=1),
            option="ASIAN",
            volatility=0.5,
            start_price=100,
            strike_price=100,
            interest_rate=0.05,
            decomp_type="PCA",
            asian_mean_quadrature_rule="RIGHT",
        )
        value, _ = qmcpy.CubQMCNetG(option, abs_tol=tolerance).integrate()
        return Answer(float(value), tolerance / 2)

    return timed(solve)
