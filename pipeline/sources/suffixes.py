"""The kinds of file that can be read."""

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp"})
MARKUP_SUFFIXES = frozenset({".html", ".htm", ".xhtml", ".md", ".markdown", ".txt"})
SUFFIXES = frozenset({".pdf"}) | IMAGE_SUFFIXES | MARKUP_SUFFIXES
