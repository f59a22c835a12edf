"""How well each detector finds labels that are known to be wrong."""
