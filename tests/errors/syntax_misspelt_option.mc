x ~ Normal(0, 1)
estimate E[x] sample 1000
#> model.mc:2:22: error: unexpected `1000`
#>    2 | estimate E[x] sample 1000
#>      |                      ^^^^
#>   help: did you mean `samples`?
