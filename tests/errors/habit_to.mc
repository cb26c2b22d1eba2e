x = 10 to 20
#> model.mc:1:8: error: unexpected `to`
#>    1 | x = 10 to 20
#>      |        ^^
#>   help: for a 90% range, write `x ~ LogNormal(p5=10, p95=80)`
