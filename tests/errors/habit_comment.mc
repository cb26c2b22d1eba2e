y = 1 // one
#> model.mc:1:7: error: unexpected `//`
#>    1 | y = 1 // one
#>      |       ^^
#>   help: a comment starts with `#`; for whole division write `floor(a / b)`
