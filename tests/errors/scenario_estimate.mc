x ~ Normal(0, 1)
scenario s { estimate E[x] }
#> model.mc:2:14: error: a scenario holds only `=` and `~` lines
#>    2 | scenario s { estimate E[x] }
#>      |              ^^^^^^^^^^^^^
#>   help: every result is given for it already; replace an array as `loss[i] ~ ...`
