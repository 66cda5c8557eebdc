"""The fitted credit model: calibration, grades, reasons and its file."""
