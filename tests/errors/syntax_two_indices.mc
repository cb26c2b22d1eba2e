for i in 1..2 { for j in 1..2 { m[i][j] = 1 } }
#> model.mc:1:33: error: only a name or an element like `a[i]` can be defined
#>    1 | for i in 1..2 { for j in 1..2 { m[i][j] = 1 } }
#>      |                                 ^^^^^^^
#>   help: a loop fills arrays of one index; an inner loop's array is new in each outer pass
