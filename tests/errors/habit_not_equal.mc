x ~ Normal(0, 1)
estimate P[x <> 0]
#> model.mc:2:14: error: unexpected `<>`
#>    2 | estimate P[x <> 0]
#>      |              ^^
#>   help: write `!=`
