"""One trial: its step loop, and what comes before and after it."""
