x ~ Normal
#> model.mc:1:5: error: `Normal` is not defined
#>    1 | x ~ Normal
#>      |     ^^^^^^
#>   help: the built-in `Normal` needs arguments: `Normal(...)`
