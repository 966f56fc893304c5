"""Reading and writing files, in NumPy's formats."""
