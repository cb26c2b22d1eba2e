x ~ N(0, 1)
#> model.mc:1:5: error: there is no distribution `N`
#>    1 | x ~ N(0, 1)
#>      |     ^
#>   help: write `Normal(mean, sd)`
