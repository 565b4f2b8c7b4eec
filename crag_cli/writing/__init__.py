"""Changing notes. Each kind of change makes a plan, and one write path carries every plan out."""
