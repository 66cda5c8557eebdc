"""What any part needs of the machine: compiled kernels, threads and safe output files."""
