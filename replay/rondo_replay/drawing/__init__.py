"""The pictures and charts that games, the report and the video share."""
