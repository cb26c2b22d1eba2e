y = 2 * x
x = 1
#> model.mc:1:9: error: `x` is not defined
#>    1 | y = 2 * x
#>      |         ^
#>   help: it is defined later, on line 2: move that line up
