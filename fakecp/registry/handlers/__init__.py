"""Resources and subresources that need more than the generic verbs.

Each is the `HANDLER` of the module `<group>/<plural>.py` or `<group>/<plural>_<subresource>.py`.
"""
