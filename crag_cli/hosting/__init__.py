"""What the agent front ends need of a vault: tokens, the guide, and checks on reads and writes made without crag."""
