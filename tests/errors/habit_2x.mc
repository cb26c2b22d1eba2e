x ~ Normal(0, 1)
y = 2x
#> model.mc:2:6: error: unexpected `x`
#>    2 | y = 2x
#>      |      ^
#>   help: write `*` to multiply
