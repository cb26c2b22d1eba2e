for i in 1...3 { a[i] = i }
#> model.mc:1:11: error: unexpected `...`
#>    1 | for i in 1...3 { a[i] = i }
#>      |           ^^^
#>   help: a range has two dots: `1..n`
