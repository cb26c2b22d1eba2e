x ~ Normal(0, 1)
estimate E[x] samples 0.5
#> model.mc:2:23: error: `samples` must be a whole number from 2 to 2^40, but is 0.5
#>    2 | estimate E[x] samples 0.5
#>      |                       ^^^
#>   help: write `samples 1e6`
