for t in 1..9 { s[t] = s[t-1] + 1 }
#> model.mc:1:24: error: index 0 is out of range for `s`
#>    1 | for t in 1..9 { s[t] = s[t-1] + 1 }
#>      |                        ^^^^^^
#>   help: a pass reads earlier elements; set the starting ones first: `s[0] = 0`
