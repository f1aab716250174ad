"""All the state that a decision needs. Nothing outside this package changes it."""
