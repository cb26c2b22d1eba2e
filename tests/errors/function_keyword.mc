f(a, b) = a + b
y = f(1, c=2)
#> model.mc:2:12: error: `f` has no other parameter `c`
#>    2 | y = f(1, c=2)
#>      |            ^
#>   help: write `f(a, b)`
