x ~ Normal(0, 1)
y = IF(x > 0, 1, 0)
#> model.mc:2:5: error: there is no function `IF`
#>    2 | y = IF(x > 0, 1, 0)
#>      |     ^^
#>   help: write `if CONDITION then A else B`
