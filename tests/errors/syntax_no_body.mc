for i in 1..3
#> model.mc:1:1: error: this `for` has no `{ }` body
#>    1 | for i in 1..3
#>      | ^^^
#>   help: a loop is written `for i in 1..n { ... }`
