"""The Python API, whose names `caspo` itself offers. The command line is a layer over it."""
