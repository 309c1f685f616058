"""The pod security labels of a namespace follow the SCCs of its service accounts."""
