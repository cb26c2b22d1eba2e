a = data("claims.csv)
#> model.mc:1:10: error: unexpected `"`
#>    1 | a = data("claims.csv)
#>      |          ^
#>   help: text needs a closing quote on the same line
