"""CEL as kube-apiserver speaks it. `program.Program` is the way in; nothing here is imported at start-up.

It is written here because the API's answers depend on more than an expression's value: a CRD is refused when a rule
does not fit the types of its schema or its estimated cost is too high, and a rule stops at a cost limit.

tokens → parser → checker (types, overloads) → cost (an estimate) and evaluator (closures over `library`)
"""
