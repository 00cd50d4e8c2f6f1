"""Lesson 00 has no exercises."""
