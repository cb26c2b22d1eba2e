x ~ Normal(0, 1)
estimate std(x)
#> model.mc:2:10: error: there is no function `std`
#>    2 | estimate std(x)
#>      |          ^^^
#>   help: write `SD[x]`
