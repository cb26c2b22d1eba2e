n ~ Poisson(3)
for i in 1..n { estimate p[i] = P[n > i] }
#> model.mc:2:17: error: `estimate` in a loop needs constant bounds
#>    2 | for i in 1..n { estimate p[i] = P[n > i] }
#>      |                 ^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: move it after the loop, and ask about `sum(a)`, `last(a)` or `a[3]`
