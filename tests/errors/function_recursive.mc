f(n) = if n < 1 then 1 else n * f(n - 1)
#> model.mc:1:33: error: `f` cannot call itself
#>    1 | f(n) = if n < 1 then 1 else n * f(n - 1)
#>      |                                 ^
#>   help: a recurrence is an array: `for t in 1..n { s[t] = s[t-1] + ... }`
