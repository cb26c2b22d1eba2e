m = [1, 0; 0, 1]
#> model.mc:1:10: error: unexpected `;`
#>    1 | m = [1, 0; 0, 1]
#>      |          ^
#>   help: separate values with commas; a matrix is written `[[1, 0], [0, 1]]`
