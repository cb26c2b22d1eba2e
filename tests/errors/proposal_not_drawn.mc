x ~ Normal(0, 1)
y = 2 * x
estimate P[y > 9] importance(y ~ Normal(9, 1))
#> model.mc:3:30: error: `y` is not drawn with `~`
#>    3 | estimate P[y > 9] importance(y ~ Normal(9, 1))
#>      |                              ^
#>   help: name a variable or an array that is drawn with `~`
