cost = $100
#> model.mc:1:8: error: unexpected `$`
#>    1 | cost = $100
#>      |        ^
#>   help: write amounts as plain numbers
