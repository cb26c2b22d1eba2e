# How far the year's highest flood rises above the crest of a dyke, in metres, and what a
# higher dyke would buy. Shows which inputs drive an outcome, and a scenario beside the base.

flow ~ Gumbel(1013, 558) truncated [500, 3000]    # m^3/s
friction ~ Normal(30, 8) truncated [15, inf]      # Strickler coefficient
downstream ~ Triangular(49, 50, 51)               # river bed levels, m
upstream ~ Triangular(54, 55, 56)
width ~ Triangular(295, 300, 305)
length = 5000
crest = 55.5

depth = (flow / (width * friction * sqrt((upstream - downstream) / length)))^0.6
overflow = downstream + depth - crest

scenario raised { crest = crest + 0.5 }

describe overflow samples 1e6
estimate flooding = P[overflow > 0] within 1%
sensitivity drivers = overflow within 0.005
