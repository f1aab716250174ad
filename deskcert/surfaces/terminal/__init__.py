"""A shell or a full-screen program, on a real terminal."""
