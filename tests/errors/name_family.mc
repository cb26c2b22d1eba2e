x ~ Wiebull(2, 1)
#> model.mc:1:5: error: there is no distribution `Wiebull`
#>    1 | x ~ Wiebull(2, 1)
#>      |     ^^^^^^^
#>   help: did you mean `Weibull`?
