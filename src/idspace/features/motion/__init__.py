"""Motion capture to gait cycles, and cycles to vectors."""
