x ~ Normal(0, 1)
for i in 1..1e6 { estimate p[i] = P[x > i] }
#> model.mc:2:19: error: a model may ask for at most 1,000 results
#>    2 | for i in 1..1e6 { estimate p[i] = P[x > i] }
#>      |                   ^^^^^^^^^^^^^^^^^^^^^^^^
#>   help: ask at fewer points, or take the draws themselves with `ppl sample`
