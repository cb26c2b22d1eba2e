x ~ Normal(0, 1)
sensitivity x | x > 0
#> model.mc:2:17: error: `sensitivity` takes no condition
#>    2 | sensitivity x | x > 0
#>      |                 ^^^^^
#>   help: a condition makes the inputs dependent; truncate them instead
