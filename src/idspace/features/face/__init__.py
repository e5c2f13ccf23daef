"""Photos to aligned faces, and those to vectors."""
