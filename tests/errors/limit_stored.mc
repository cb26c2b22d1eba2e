for i in 1..1e6 { a[i] ~ Normal(0, 1) }
y = sort(a)[1]
#> model.mc:2:5: error: this keeps 1,000,000 elements for each sample; the limit is 100,000
#>    2 | y = sort(a)[1]
#>      |     ^^^^^^^
#>   help: sums, extremes and the last few passes of a loop need no storage
