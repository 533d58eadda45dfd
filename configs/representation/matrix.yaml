name: matrix
