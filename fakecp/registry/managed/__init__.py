"""managedFields: who owns which field of an object, and server-side apply."""
