y = 2 ☃ 3
#> model.mc:1:7: error: unexpected character `☃` (snowman)
#>    1 | y = 2 ☃ 3
#>      |       ^
#>   help: remove it, or type the plain sign that it stands for
