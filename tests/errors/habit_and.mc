x ~ Normal(0, 1)
estimate P[x > 0 && x < 1]
#> model.mc:2:18: error: unexpected `&&`
#>    2 | estimate P[x > 0 && x < 1]
#>      |                  ^^
#>   help: write `and`
