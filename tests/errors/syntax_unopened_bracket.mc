y = 1 + 2)
#> model.mc:1:10: error: this `)` closes nothing
#>    1 | y = 1 + 2)
#>      |          ^
#>   help: remove it, or add the opening bracket
