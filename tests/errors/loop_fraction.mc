for i in 1..2.5 { a[i] = i }
#> model.mc:1:13: error: the end of a range must be a whole number, but is 2.5
#>    1 | for i in 1..2.5 { a[i] = i }
#>      |             ^^^
#>   help: use `round` or `floor`
