for i in 1..3 { a[i] = [i, 2] }
#> model.mc:1:17: error: an element must be a number, not an array
#>    1 | for i in 1..3 { a[i] = [i, 2] }
#>      |                 ^^^^
#>   help: fill one array per component: `(x[i], y[i]) ~ ...`, or use a local name
