for i in 1..3 { for j in 1..3 { a[j] = j } }
y = sum(a)
#> model.mc:2:9: error: `a` is not defined
#>    2 | y = sum(a)
#>      |         ^
#>   help: `a` on line 1 is local to one pass of its loop; keep it as `a[i]`
