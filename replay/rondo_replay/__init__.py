"""What happened in a match: statistics, reports, video, and checks of a log against its policy."""
