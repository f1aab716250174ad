"""Suite files in; problems with line numbers, or a Suite, out."""
