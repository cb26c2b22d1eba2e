σ² = 4
#> model.mc:1:1: error: only a name or an element like `a[i]` can be defined
#>    1 | σ² = 4
#>      | ^^
#>   help: a name has letters, digits and `_`; to compare two values, write `==`
