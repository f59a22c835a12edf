"""The parts of the Review Labels widget."""
