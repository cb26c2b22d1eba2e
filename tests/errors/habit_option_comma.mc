x ~ Normal(0, 1)
estimate E[x], plain
#> model.mc:2:14: error: unexpected `,`
#>    2 | estimate E[x], plain
#>      |              ^
#>   help: options follow without commas, and each query has its own `estimate`
