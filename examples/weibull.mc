# A first model: the mean of exp(x^2) for a truncated Weibull variable, from antithetic pairs.
# The exact answer is 9 / (1 - e^-9) = 9.00111082532.

x ~ Weibull(2,1) truncated [0,3]; estimate E[exp(x^2)] antithetic
