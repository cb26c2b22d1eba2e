# A gamma and a count under a Gaussian copula; value by quadrature.
a ~ Gamma(2, 1); n ~ Poisson(3)
couple a, n with GaussianCopula(0.5)
estimate p = P[a > 16 and n >= 12] within 1%
#? p = 1.052237815e-07
