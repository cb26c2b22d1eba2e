# Means that hang on a rare region.
z ~ Normal(0, 1); x ~ Normal(10, 1); y ~ LogNormal(0, 3); loss ~ Gamma(2, 1)
estimate excess = E[max(z - 7, 0)] within 1%
estimate large = E[loss * (loss > 25)] within 1%
estimate jackpot = E[x + if z > 5.5 then 1e9 else 0] within 1%
estimate skewed = E[y] within 1%
#? excess = 1.760326012e-13
#? large = 9.402137997e-09
#? jackpot = 28.98956247
#? skewed = 90.0171313
