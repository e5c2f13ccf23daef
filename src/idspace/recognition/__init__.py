"""From samples to scores: the table of methods, and the one Recognizer that galleries and evaluations use."""
