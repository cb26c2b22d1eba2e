y = √2
#> model.mc:1:5: error: unexpected `√`
#>    1 | y = √2
#>      |     ^
#>   help: write `sqrt(x)`
