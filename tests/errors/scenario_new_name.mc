x ~ Normal(0, 1)
scenario shifted { m = 3; x ~ Normal(m, 1) }
#> model.mc:2:20: error: the model has no `m` to replace, in the scenario `shifted`
#>    2 | scenario shifted { m = 3; x ~ Normal(m, 1) }
#>      |                    ^
#>   help: only what the model defines with `=` or `~` can be replaced
