a = [1, 2]; y = 2 * a
#> model.mc:1:21: error: expected a number, but this is an array
#>    1 | a = [1, 2]; y = 2 * a
#>      |                     ^
#>   help: take an element `a[i]`, a total `sum(a)`, or `sum(a[i]^2 for i in 1..len(a))`
