x ~ Normal(mean=0, mean=1)
#> model.mc:1:20: error: `mean` is given twice
#>    1 | x ~ Normal(mean=0, mean=1)
#>      |                    ^^^^^^
#>   help: remove one
