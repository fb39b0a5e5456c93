"""Writes to a folder an archive of MPI and OpenMP, as Score-P would. Times are microseconds.

Each of 4 ranks runs two phases of 100. A phase is one collective in place, with 4,096 bytes for each member, which the second
argument names. Rank 0 has a second thread, which works from 20 to 130.
"""

import sys

import otf2
from otf2.enums import CollectiveOp, GroupType, Paradigm, RegionFlag

NO_ROOT = 0xFFFFFFFF

with otf2.writer.open(sys.argv[1], timer_resolution=1_000_000) as archive:
    archive.creator = "Score-P's conventions, in Orrery's tests"
    define = archive.definitions
    node = define.system_tree_node("node")
    ranks = [define.location("first", group=define.location_group(str(r), system_tree_parent=node)) for r in range(4)]
    define.group("all", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI, members=ranks)
    group = define.group("world", group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI, members=[0, 1, 2, 3])
    world = define.comm("world", group)
    step = define.region("step", region_flags=RegionFlag.PHASE)
    call = define.region("MPI_" + sys.argv[2].title(), paradigm=Paradigm.MPI)
    for rank, location in enumerate(ranks):
        events = archive.event_writer_from_location(location)
        sent, received = (3 - rank, rank) if sys.argv[2] == "SCAN" else (3, 3)
        for begin in (0, 100):
            events.enter(begin, step)
            events.enter(begin, call)
            kind = getattr(CollectiveOp, sys.argv[2])
            events.mpi_collective_end(begin + 100, kind, world, NO_ROOT, 4096 * sent, 4096 * received)
            events.leave(begin + 100, call)
            events.leave(begin + 100, step)
    events = archive.event_writer_from_location(define.location("second", group=ranks[0].group))
    events.enter(20, define.region("parallel"))
    events.leave(130, define.region("parallel"))
