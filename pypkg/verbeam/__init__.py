"""CTC emissions in, text out."""
