x ~ Uniform[0, 1]
#> model.mc:1:5: error: `Uniform` takes round brackets
#>    1 | x ~ Uniform[0, 1]
#>      |     ^^^^^^^
#>   help: write `Uniform(...)`
