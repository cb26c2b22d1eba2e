x ~ Discrete({1, 2}, {1, 1})
#> model.mc:1:14: error: unexpected `{`
#>    1 | x ~ Discrete({1, 2}, {1, 1})
#>      |              ^
#>   help: a list is written `[1, 2, 3]`; group with `( )`
