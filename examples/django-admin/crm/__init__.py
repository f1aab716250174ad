"""A Django project with one model, and the stock admin."""
