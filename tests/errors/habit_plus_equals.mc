y = 0
y += 1
#> model.mc:2:3: error: unexpected `+=`
#>    2 | y += 1
#>      |   ^^
#>   help: a name has one value: define a new one, or fill an array with `s[t] = s[t-1] + ...`
