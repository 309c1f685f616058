"""The arithmetic of server-side apply: which fields a value has, which differ, and how two values merge.

A set of fields stays in its wire form, FieldsV1, so that a write neither parses nor serializes managedFields.
Nothing here changes its input, and results share parts with it.
"""
