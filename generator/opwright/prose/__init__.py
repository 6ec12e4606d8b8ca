"""The Markdown in specs: GitHub's, with maths, read so that no formula loses a sign."""
