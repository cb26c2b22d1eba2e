x = 1 500
#> model.mc:1:7: error: unexpected `500`
#>    1 | x = 1 500
#>      |       ^^^
#>   help: separate values with commas, and write thousands as `1500` or `1_500`
