x ~ Zeta(2)
#> model.mc:1:5: error: there is no distribution `Zeta`
#>    1 | x ~ Zeta(2)
#>      |     ^^^^
#>   help: did you mean `Beta`?
