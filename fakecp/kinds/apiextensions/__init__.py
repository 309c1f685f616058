"""CustomResourceDefinitions, and the rules for the objects that they define."""
