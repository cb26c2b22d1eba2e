x ~ Normal(0, 1)
y = exp[x]
#> model.mc:2:5: error: `exp` takes round brackets
#>    2 | y = exp[x]
#>      |     ^^^
#>   help: write `exp(...)`
