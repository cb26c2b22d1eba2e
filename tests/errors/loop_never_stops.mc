for k in 1..inf { a[k] = k } until 1 > 2
#> model.mc:1:36: error: this condition never holds, so the loop never ends
#>    1 | for k in 1..inf { a[k] = k } until 1 > 2
#>      |                                    ^^^^^
#>   help: make it depend on the pass, or give the loop an upper end
