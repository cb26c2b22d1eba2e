x ~ Normal(0, 1)
y = 1 if x > 0 else 0
#> model.mc:2:7: error: unexpected `if`
#>    2 | y = 1 if x > 0 else 0
#>      |       ^^
#>   help: write `if CONDITION then A else B`; to filter a sum, add `0` in the `else`
