total = 0
for i in 1..3 { total = total + i }
#> model.mc:2:17: error: `total` is already defined on line 1
#>    2 | for i in 1..3 { total = total + i }
#>      |                 ^^^^^
#>   help: to accumulate, write `sum(...)`, or fill an array: `s[i] = s[i-1] + ...`
