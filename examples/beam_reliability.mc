# The chance that a steel beam yields under its largest load of the year.
# Shows a rare event, found with no hints, and the most likely way in which it happens.

span = 6                                     # m
strength ~ LogNormal(mean=400, sd=28)        # MPa
modulus ~ LogNormal(mean=1.2, sd=0.04)       # section modulus, litres
load ~ Gumbel(mean=30, sd=5)                 # kN/m

margin = strength * modulus - load * span^2 / 8    # kNm

estimate failure = P[margin < 0] within 1%
