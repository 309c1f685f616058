"""Turn objects, their earlier versions and the journal into causes, stories and what the page shows."""
