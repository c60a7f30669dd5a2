"""One description of a figure, and its renderer for print."""
