f(a) = a
y = f + 1
#> model.mc:2:5: error: expected a number, but this is a function
#>    2 | y = f + 1
#>      |     ^
#>   help: call it with its arguments in `( )`
