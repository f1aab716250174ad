"""The JSON Schemas, shipped as `deskcert.schema`."""
