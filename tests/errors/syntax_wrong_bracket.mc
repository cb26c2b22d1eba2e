x ~ Normal(0, 1)
estimate E[exp(x]
#> model.mc:2:17: error: expected `)` before this `]`
#>    2 | estimate E[exp(x]
#>      |                 ^
#>   help: add the missing `)`
