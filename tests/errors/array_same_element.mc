for i in 1..3 { for j in 1..3 { a[i] = j } }
#> model.mc:1:33: error: every pass would define this same element
#>    1 | for i in 1..3 { for j in 1..3 { a[i] = j } }
#>      |                                 ^^^^
#>   help: index it with `j`, or move it out of the loop
