"""What the operators of any framework need. Nothing here imports a framework."""
