for i in 1..6 { a[2 * i] = i; a[3 * i + 1] = i }
#> model.mc:1:31: error: `a[4]` would be defined twice
#>    1 | for i in 1..6 { a[2 * i] = i; a[3 * i + 1] = i }
#>      |                               ^^^^^^^^^^^^
#>   help: each element is defined once: start the loop after the elements set before it
