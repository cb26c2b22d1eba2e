x ~ Normal(0, 1) truncated (0, 1)
#> model.mc:1:28: error: unexpected `(`
#>    1 | x ~ Normal(0, 1) truncated (0, 1)
#>      |                            ^
#>   help: bounds are written `[low, high]`
