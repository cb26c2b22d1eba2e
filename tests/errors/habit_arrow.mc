x <- 3
#> model.mc:1:3: error: `<-` does not define a name
#>    1 | x <- 3
#>      |   ^^
#>   help: write `=`
