"""A book of loans: joint default with core enterprises, and the losses that follow."""
