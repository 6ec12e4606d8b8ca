name: Exit
extends: _loop_edge
summary: Takes a tensor out of a loop, in its last iteration.
role: exit
