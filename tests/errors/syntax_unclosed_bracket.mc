y = (1 + 2
z = 3
#> model.mc:1:5: error: this `(` is never closed
#>    1 | y = (1 + 2
#>      |     ^
#>   help: add the matching `)`
