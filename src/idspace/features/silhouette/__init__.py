"""Video and masks to averaged silhouettes, and those to vectors."""
