for i in range(3) { a[i] = i }
#> model.mc:1:17: error: the statement is unfinished after `)`
#>    1 | for i in range(3) { a[i] = i }
#>      |                 ^
#>   help: a loop is written `for i in 1..n { ... }`
