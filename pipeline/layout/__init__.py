"""Reading order: lines, columns, paragraphs and headings."""
