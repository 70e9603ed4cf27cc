"""What the stages work with: journalled steps, the sources read so far, and a thread for ranking."""
