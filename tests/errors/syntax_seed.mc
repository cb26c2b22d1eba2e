seed 1.5
#> model.mc:1:6: error: a seed is a whole number below 2^64
#>    1 | seed 1.5
#>      |      ^^^
#>   help: write `seed 42`
