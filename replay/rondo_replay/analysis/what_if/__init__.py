"""What another policy would have commanded, given the readings that a match logged."""
