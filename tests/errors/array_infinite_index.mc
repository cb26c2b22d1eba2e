a[inf] = 1
#> model.mc:1:3: error: an index must be finite
#>    1 | a[inf] = 1
#>      |   ^^^
#>   help: use a whole number
