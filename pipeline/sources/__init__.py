"""Where words come from: text layers, OCR and markup."""
