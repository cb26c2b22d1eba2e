# Shapes and percentiles read from data, also in passes beyond the data's length.
low = [1, 5, 2]; likely = [3, 6, 3]; high = [9, 8, 8]
for i in 1..3 {
  x[i] ~ PERT(p10=low[i], mode=likely[i], p90=high[i])
  b[i] ~ Beta(low[i], high[i])
}
couple b with GaussianCopula(0.5)
for i in 1..5 {
  g[i] ~ Gamma(low[1 + mod(i, 2)] * i, 1)
  h[i] ~ Gamma(p10=low[1 + mod(i, 2)], p90=7 + i)
}
estimate below = E[sum(x[i] < low[i] for i in 1..3)] samples 65536
estimate eb = E[sum(b)] samples 16384
estimate eg = E[sum(g)] samples 16384
estimate ph = P[h[5] < 12] samples 16384
#? below = 0.3
#? eb = 0.684615384615
#? eg = 51
#? ph = 0.9
