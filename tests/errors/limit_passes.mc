for i in 1..1e4 { for j in 1..1e4 { a[j] = 1 } }
#> model.mc:1:19: error: this loop makes 100,000,000 passes for each sample
#>    1 | for i in 1..1e4 { for j in 1..1e4 { a[j] = 1 } }
#>      |                   ^^^^^^^^^^^^^^^
#>   help: the limit is 10,000,000, counting the loops around it; a model describes one sample, and `samples N` repeats it
