for i in 1..3 { a[i * i] = i }
#> model.mc:1:17: error: a loop fills an array in equal steps
#>    1 | for i in 1..3 { a[i * i] = i }
#>      |                 ^^^^^^^^
#>   help: use an index like `i + 1`, `n - i` or `2 * i`
