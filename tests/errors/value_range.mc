a = 1..3
#> model.mc:1:6: error: unexpected `..`
#>    1 | a = 1..3
#>      |      ^^
#>   help: a range belongs in a loop, a slice or a generator; a list is written `[1, 2, 3]`
