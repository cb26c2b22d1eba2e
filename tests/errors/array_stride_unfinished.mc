a[4] = 1
for i in 1..3 { a[4 - i] = sum(a) }
#> model.mc:2:28: error: `a` is filled out of order, so it is not whole until its loop ends
#>    2 | for i in 1..3 { a[4 - i] = sum(a) }
#>      |                            ^^^^^^
#>   help: read single elements, as in `sum(a[j] for j in low..high)`
