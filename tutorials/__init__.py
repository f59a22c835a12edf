"""Example workflows and scripts, installed as orangecontrib.labelnoise.tutorials."""
