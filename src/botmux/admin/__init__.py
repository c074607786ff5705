"""What staff and operators use: publishing, learning from traffic, evaluation, reports and the console."""
