x ~ Normal(0, 1)
m = E[x]
#> model.mc:2:5: error: `E` can stand only in an `estimate`
#>    2 | m = E[x]
#>      |     ^^^^
#>   help: write `estimate E[...]`; a query's result cannot feed back into the model
