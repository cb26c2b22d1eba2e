for i in 1..1e5 { a[i] ~ Normal(0, 1) }
x ~ Empirical(a)
#> model.mc:2:15: error: `a` has 100,000 elements; the limit here is 10,000
#>    2 | x ~ Empirical(a)
#>      |               ^
#>   help: use fewer elements
