"""Frames to people: finding faces and figures. Nothing here knows what they are recognised by."""
