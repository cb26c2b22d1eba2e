y = log(8, 2)
#> model.mc:1:5: error: `log` takes 1 argument, not 2
#>    1 | y = log(8, 2)
#>      |     ^^^^^^^^^
#>   help: for another base, write `log(x) / log(base)`
