"""Column roles and kinds; frames to arrays, with a flag for each doubtful cell."""
