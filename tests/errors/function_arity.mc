f(a, b) = a + b
y = f(1)
#> model.mc:2:5: error: `f` takes 2 arguments, not 1
#>    2 | y = f(1)
#>      |     ^^^^
#>   help: write `f(a, b)`
