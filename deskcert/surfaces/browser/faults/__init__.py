"""Makes things go wrong in an app, through the proxy and the page, with no change to the app."""
