"""A desktop over VNC, read by OCR."""
