for i in 1..2 { seed 1 }
#> model.mc:1:17: error: `seed` cannot stand in a loop
#>    1 | for i in 1..2 { seed 1 }
#>      |                 ^^^^^^
#>   help: move it out
