for i in 1..3 { a[2 * i] = i }
estimate E[sum(a)]
#> model.mc:2:12: error: the loops step over some elements of `a`
#>    2 | estimate E[sum(a)]
#>      |            ^^^^^^
#>   help: an array used as a whole has no gaps; define the missing elements first
