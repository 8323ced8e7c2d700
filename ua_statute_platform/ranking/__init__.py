"""Rankers behind one interface."""
