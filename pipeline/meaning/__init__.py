"""What tables mean: typed figures, periods, statements and footing."""
