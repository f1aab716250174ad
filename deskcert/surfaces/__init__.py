"""What an agent operates. A surface reports facts and obeys decisions."""
