"""What crag keeps track of while it is awake: energy, experience, and work that failed."""
