y = 1 { z = 2 }
#> model.mc:1:7: error: unexpected `{`
#>    1 | y = 1 { z = 2 }
#>      |       ^
#>   help: braces hold the body of a `for` or a `scenario`; a list is written `[1, 2, 3]`
