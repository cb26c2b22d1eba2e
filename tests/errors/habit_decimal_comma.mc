x = 1,5
#> model.mc:1:6: error: unexpected `,`
#>    1 | x = 1,5
#>      |      ^
#>   help: write decimals with a point (`1.5`), and thousands as `1500` or `1_500`
