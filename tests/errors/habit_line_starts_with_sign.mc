y = 1
  + 2
#> model.mc:2:3: error: this value is not used for anything
#>    2 |   + 2
#>      |   ^^^
#>   help: to spread a formula over several lines, put it in `( )`
