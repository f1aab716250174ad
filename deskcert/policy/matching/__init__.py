"""Compares elements, keys and requests with a suite's descriptions of them."""
