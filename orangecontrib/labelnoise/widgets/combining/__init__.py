"""The parts of the Combine Annotators widget."""
