"""A result as a paragraph, a document, a table of numbers, or a bundle that can be run again."""
