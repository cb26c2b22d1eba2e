x ~ Normal(0, 1)
estimate P[x in [0, 1]]
#> model.mc:2:14: error: unexpected `in`
#>    2 | estimate P[x in [0, 1]]
#>      |              ^^
#>   help: test a range with `a <= x <= b`
