y = foo(2)
#> model.mc:1:5: error: there is no function `foo`
#>    1 | y = foo(2)
#>      |     ^^^
#>   help: did you mean `floor`?
