x ~ Normal(0, 1)
estimate a = E[x]
estimate a = SD[x]
#> model.mc:3:10: error: the label `a` is already used on line 2
#>    3 | estimate a = SD[x]
#>      |          ^
#>   help: give each result its own label
