"""The table engine: words and rules to grids of cells."""
