"""Experiments across years: staleness, controls, trends."""
