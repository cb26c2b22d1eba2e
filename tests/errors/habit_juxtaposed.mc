x ~ Normal(0, 1)
y = 2(x + 1)
#> model.mc:2:6: error: unexpected `(`
#>    2 | y = 2(x + 1)
#>      |      ^
#>   help: write `*` to multiply
