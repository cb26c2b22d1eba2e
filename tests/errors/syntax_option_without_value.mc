x ~ Normal(0, 1)
estimate E[x] samples
#> model.mc:2:15: error: the statement is unfinished after `samples`
#>    2 | estimate E[x] samples
#>      |               ^^^^^^^
#>   help: for example, `x ~ Normal(0, 1) via inverse; estimate E[x] samples 1e6`
