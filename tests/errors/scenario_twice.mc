a = 1
scenario s { a = 2 }
scenario s { a = 3 }
#> model.mc:3:10: error: there is already a scenario `s`
#>    3 | scenario s { a = 3 }
#>      |          ^
#>   help: choose another name
