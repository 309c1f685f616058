"""The Pod Security Standards, chosen by the labels of a namespace."""
