y = "high" + 1
#> model.mc:1:5: error: expected a number, but this is text
#>    1 | y = "high" + 1
#>      |     ^^^^^^
#>   help: text only names files and columns; number the categories instead
