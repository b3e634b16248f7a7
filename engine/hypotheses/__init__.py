"""From typed text to reduced linear constraints."""
