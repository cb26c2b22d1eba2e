a = data(claims.csv)
#> model.mc:1:10: error: `data` takes names in quotes
#>    1 | a = data(claims.csv)
#>      |          ^^^^^^^^^^
#>   help: write `data("claims.csv", "amount")`
