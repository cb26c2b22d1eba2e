for i in 1..3 { a[2 * i] = i }
#> model.mc:1:17: error: a loop fills an array one element after another
#>    1 | for i in 1..3 { a[2 * i] = i }
#>      |                 ^^^^^^^^
#>   help: index it with `i`, or `i` plus or minus a fixed number
