s[1] = 0
for t in 1..9 { s[t] = t }
#> model.mc:2:17: error: `s[1]` would be defined twice
#>    2 | for t in 1..9 { s[t] = t }
#>      |                 ^^^^
#>   help: each element is defined once: start the loop after the elements set before it
