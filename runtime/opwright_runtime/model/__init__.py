"""What an op is: its arguments, attrs and rules, and what those say of a call."""
