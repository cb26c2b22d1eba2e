a[1] = 1; a[3] = 1; y = sum(a)
#> model.mc:1:25: error: `a[2]` is not defined
#>    1 | a[1] = 1; a[3] = 1; y = sum(a)
#>      |                         ^^^^^^
#>   help: an array used as a whole has no gaps; define the missing elements first
