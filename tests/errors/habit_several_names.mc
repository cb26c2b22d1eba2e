x, y ~ Normal(0, 1)
#> model.mc:1:2: error: unexpected `,`
#>    1 | x, y ~ Normal(0, 1)
#>      |  ^
#>   help: define each name in its own statement, or draw `(x, y) ~ MultiNormal(mean, cov)`
