x ~ Normal(0, 1)
y = x[1]
#> model.mc:2:5: error: expected an array, but this is a number
#>    2 | y = x[1]
#>      |     ^
#>   help: an array is a list, a data column, or what a loop fills as `a[i] = ...`
