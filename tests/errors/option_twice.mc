x ~ Normal(0, 1)
estimate E[x] samples 10 samples 20
#> model.mc:2:26: error: `samples` is given twice
#>    2 | estimate E[x] samples 10 samples 20
#>      |                          ^^^^^^^^^^
#>   help: remove one
