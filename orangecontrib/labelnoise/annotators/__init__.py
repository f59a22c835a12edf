"""One label per item from several annotators' votes."""
