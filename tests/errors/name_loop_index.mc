for i in 1..3 { a[i] = 1 }
y = i
#> model.mc:2:5: error: `i` is not defined
#>    2 | y = i
#>      |     ^
#>   help: `i` exists only inside the loop on line 1
