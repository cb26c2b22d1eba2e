y = 1 }
#> model.mc:1:7: error: this `}` closes nothing
#>    1 | y = 1 }
#>      |       ^
#>   help: remove it, or add the opening bracket
