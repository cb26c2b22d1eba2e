x ~ Normal(0, 1)
estimate E[x] + 1 = 2
#> model.mc:2:10: error: a label is a name, or `name[i]` in a loop
#>    2 | estimate E[x] + 1 = 2
#>      |          ^^^^^^^^
#>   help: write `estimate name = E[...]`; to compare two values, write `==`
