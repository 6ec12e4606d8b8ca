"""Blocking queues for many threads.

`blocking.Queue` decides who waits and for how long, the same way for every kind. A
`buffers.Buffer` holds the elements and decides which leaves next. Each kind's module
has its buffer and the kernel that creates it; `operations` has the other kernels.
"""
