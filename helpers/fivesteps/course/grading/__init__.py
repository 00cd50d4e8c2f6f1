"""Grade a class: find the hand-ins, run each in a process of its own, and report."""
