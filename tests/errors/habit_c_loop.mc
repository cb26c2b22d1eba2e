for (i in 1..3) { a[i] = i }
#> model.mc:1:5: error: unexpected `(`
#>    1 | for (i in 1..3) { a[i] = i }
#>      |     ^
#>   help: a loop is written `for i in 1..n { ... }`
