x ~ Discrete((1, 2), (1, 1))
#> model.mc:1:14: error: values in `( )` do not make a list
#>    1 | x ~ Discrete((1, 2), (1, 1))
#>      |              ^^^^^^
#>   help: write `[1, 2]`; a decimal is `1.5`
