"""From an uploaded file or pasted text to columns of numbers and labels."""
