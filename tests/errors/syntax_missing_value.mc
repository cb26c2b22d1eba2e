y = max(1, , 2)
#> model.mc:1:12: error: unexpected `,`
#>    1 | y = max(1, , 2)
#>      |            ^
#>   help: a value is missing after `,`
