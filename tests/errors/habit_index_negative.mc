a = [1, 2, 3]
y = a[-1]
#> model.mc:2:5: error: index -1 is out of range for `a`, which has 1..3
#>    2 | y = a[-1]
#>      |     ^^^^^
#>   help: the last element is `last(a)`
