"""The verbs, once for all kinds, and the subresources that touch other objects.

HTTP requests and hosted controllers both enter through `registry.Registry`.
"""
