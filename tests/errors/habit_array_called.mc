a = [1, 2]; y = a(1)
#> model.mc:1:17: error: `a` is an array, not a function
#>    1 | a = [1, 2]; y = a(1)
#>      |                 ^
#>   help: write `a[i]`
