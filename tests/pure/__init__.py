"""Quick table tests of the parts that do no I/O. The expected values are upstream's."""
