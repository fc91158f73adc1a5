"""A match's course and its rules, applied to tracked poses."""
