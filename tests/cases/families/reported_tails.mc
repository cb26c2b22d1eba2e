# Slices and counts of the kinds that go wrong in other libraries.
a ~ Normal(0, 1) truncated [-inf, -35]
b ~ Cauchy(0, 1) truncated [1e200, 2e200]
c ~ Mixture([Normal(0, 1), Normal(200, 1)], [1, 1]) truncated [50, 150]
d ~ Geometric(0.5) truncated [1e9, inf]
none ~ Poisson(0)
k ~ Uniform(800, 900); g ~ Gamma(2, 1) truncated [k, inf]
estimate ea = E[-35 - a] samples 1e5
estimate eb = E[b / 1e200] samples 1e4
estimate pc = P[c > 100] samples 1e5
estimate ed = E[d - 1e9] samples 1e5
estimate en = E[none]
estimate eg = E[g - k] samples 16384
#? ea = 0.0285249705967
#? eb = 1.38629436112
#? pc = 0.5
#? ed = 1
#? en = 0
#? eg = 1.00117644311
