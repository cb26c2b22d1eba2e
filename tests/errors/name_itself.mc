x = x + 1
#> model.mc:1:5: error: `x` is not defined
#>    1 | x = x + 1
#>      |     ^
#>   help: a definition cannot use itself; a recurrence is an array: `s[t] = s[t-1] + ...`
