"""Sends a buffer and an object through mpi4py."""
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    world.Send(bytearray(24), dest=1, tag=3)
else:
    world.Recv(bytearray(64))
assert world.bcast("word" if world.rank == 0 else None) == "word"
