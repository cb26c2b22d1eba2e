n ~ Poisson(3)
for i in 1..n { a[i] = i }
x ~ Empirical(a)
#> model.mc:3:15: error: `a` must have a constant length here
#>    3 | x ~ Empirical(a)
#>      |               ^
#>   help: fill it with a loop of constant bounds, or pass its `sum`, `max` or `last`
