y = 1e999
#> model.mc:1:5: error: this number is too large
#>    1 | y = 1e999
#>      |     ^^^^^
#>   help: the largest is about 1.8e308
