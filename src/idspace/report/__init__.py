"""Tables, the HTML page, and all pictures."""
