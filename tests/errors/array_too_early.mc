for t in 1..9 { s[t] = s[t] + 1 }
estimate E[sum(s)]
#> model.mc:1:24: error: this element of `s` is used before it is defined
#>    1 | for t in 1..9 { s[t] = s[t] + 1 }
#>      |                        ^^^^
#>   help: a pass reads earlier elements, such as `s[t-1]`
