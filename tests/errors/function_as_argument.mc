f(a) = a
g(h) = 1
y = g(f)
#> model.mc:3:7: error: a function cannot be an argument
#>    3 | y = g(f)
#>      |       ^
#>   help: call it: `f(x)`
