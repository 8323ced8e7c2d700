"""The HTML report: a module for each section, the drawing that they share, and the page."""
