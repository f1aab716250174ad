"""The suite that `deskcert init` copies."""
