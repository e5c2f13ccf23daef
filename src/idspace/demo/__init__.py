"""Simulated walkers, and a tour of the product on them."""
