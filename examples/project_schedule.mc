# When a building project will finish, in weeks, if two of its stages run side by side.
# Shows three-point estimates, an outcome's whole distribution, and a curve of deadlines.

design ~ PERT(4, 6, 12)
permits ~ PERT(6, 9, 20)
procurement ~ PERT(8, 10, 15)
building ~ PERT(16, 20, 32)

finish = design + max(permits, procurement) + building

describe finish samples 1e6
for week in 36..46 { estimate done_by[week] = P[finish <= week] within 0.002 }
