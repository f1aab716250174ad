"""The proxy and the HTTP client. Nothing here knows of a browser."""
