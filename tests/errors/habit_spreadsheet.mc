a = PI()
b = 5 mm
f = book.xlsx
estimate E[1] n=1000
#> model.mc:1:5: error: there is no function `PI`
#>    1 | a = PI()
#>      |     ^^
#>   help: write `pi`, with no brackets
#> model.mc:2:7: error: unexpected `mm`
#>    2 | b = 5 mm
#>      |       ^^
#>   help: numbers have no units: put a unit in a `#` comment, or write `*` to multiply
#> model.mc:3:5: error: `book.xlsx` is not defined
#>    3 | f = book.xlsx
#>      |     ^^^^^^^^^
#>   help: a file's name needs quotes: `"book.xlsx"`
#> model.mc:4:16: error: unexpected `=`
#>    4 | estimate E[1] n=1000
#>      |                ^
#>   help: options have no `=`: write `samples 1000`, `within 1%` or `confidence 99%`
