total = 0
for i in 1..3 { total = total + i }
#> model.mc:2:17: error: `total` is already defined on line 1
#>    2 | for i in 1..3 { total = total + i }
#>      |                 ^^^^^
#>   help: to accumulate, fill an array: `total[t] = total[t-1] + ...`
