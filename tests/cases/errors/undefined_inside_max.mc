x ~ density max(sqrt(x), 1) on [-1, 1]
estimate E[x]
#? error 1 undefined
