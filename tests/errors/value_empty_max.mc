for i in 3..2 { a[i] = i }
estimate E[max(a)]
#> model.mc:2:12: error: `max` of an empty array or range is undefined
#>    2 | estimate E[max(a)]
#>      |            ^^^^^^
#>   help: guard it: `if n > 0 then ... else 0`
